#pragma once
// The code for sums, products, extremes and scatters. None of it uses floating-point atomics.

#include "variate/executor/cuda/code_block.h"

namespace variate::cuda {

class Tiling;

enum class Method {
  /// Each row has its own totals, which teams of the block compute.
  in_row,
  /// Every row adds to the same totals. A block keeps its own, and a later kernel combines the blocks'.
  by_tiles,
  /// The same for one total, which each thread keeps in a register.
  to_one,
  /// No two elements meet, so each is written where it belongs.
  one_to_one,
  /// Only some rows meet. The terms go to memory, and later kernels reduce them.
  afterwards,
  /// An index says which meet; see device/scatter.h.
  scattered,
};

Method method_of(const Node& node, const Member& member, const Shape& rows);
/// Whether the loop's part in it is done one element at a time.
constexpr bool is_by_element(Method method) { return method != Method::in_row && method != Method::by_tiles; }
/// The memory that each block needs for its totals.
std::int64_t block_total_bytes(const Node& node, const Member& member, const Shape& rows,
                               const SizeRules& sizes);
/// Whether it is a scatter with too many terms and too many totals to compare each with each.
bool is_wide_scatter(const Value& value, const SizeRules& sizes);

/// Independent pieces of work for one launch. Each has a row of the grid.
struct Parts {
  void add(const CodeBlock& block, std::int64_t blocks_wanted);

  std::vector<std::string> texts;
  std::int64_t blocks = 1;
};

/// What a step runs besides its tiles, in order.
struct Surroundings {
  Parts clear;
  /// In the loop's kernel, around its tiles.
  CodeBlock before, after;
  Parts reduce{}, finish{};
};

/// One member of kind `accumulate`.
class Accumulation {
 public:
  Accumulation(const Member& member, const Step& step, const Tiling& tiling, Surroundings& around);

  /// Writes the phase of a method that is not by element.
  void write_phase(CodeBlock& block);
  /// Whether `write_element` has anything to do.
  bool needs_elements() const;
  /// The statements for element i of the others, given its term and its checked index.
  std::string write_element(CodeBlock& block, const std::string& term, const std::string& index);

 private:
  struct Team {
    std::int64_t size;
    bool are_neighbours;
  };

  Team team(std::int64_t totals, std::int64_t terms, std::int64_t most_across) const;
  std::string template_arguments(const Team& team) const;
  /// The element of `tensor` at k and l.
  std::string term(CodeBlock& block, const std::string& tensor, const std::string& k) const;
  /// Where the total of k lies in the result.
  std::string partner(CodeBlock& block, const std::string& k) const;
  bool covers_result(const Shape& kept) const;

  /// These name a temporary tensor in the block.
  std::string temporary(CodeBlock& block, const std::string& type, const char* role, std::int64_t bytes);
  std::string partials(CodeBlock& block);
  std::string terms(CodeBlock& block);
  std::string partners(CodeBlock& block);
  std::string exponents(CodeBlock& block);

  void write_in_row(CodeBlock& block);
  void clear_result();
  void reduce_afterwards();
  void finish_blocks();
  void finish_partials(const Number& count);
  void finish_scatter();

  const Member& member_;
  const Tiling& tiling_;
  Surroundings& around_;
  Table& table_;
  const SizeRules& sizes_;
  const Node& node_;
  Method method_;
  Shape visited_, kept_, reduced_;
  /// C++ types: of an element, of a total, and the Reducer.
  std::string element_, total_, reducer_;
  /// How many partial totals each k may have.
  std::int64_t partial_count_ = 0;
  /// Their words of the table, by role.
  std::map<std::string, std::string> temporaries_;
};

}  // namespace variate::cuda
