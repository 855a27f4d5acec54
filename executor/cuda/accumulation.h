#pragma once
// The code for sums, products, extremes and scatters.

#include "variate/executor/cuda/accumulation_method.h"
#include "variate/executor/cuda/surroundings.h"
#include "variate/executor/cuda/tiling.h"

namespace variate::cuda {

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
