#pragma once
// A graph as a sequence of fused loops. Nothing here depends on the back end.
//
// A loop runs over `rows`: some leading dimensions that all its members share, unit dimensions aside. It
// takes a block of rows at a time through every member, so that values pass between members in cache.

#include <vector>

#include "variate/executor/row_split.h"
#include "variate/executor/specialize.h"

namespace variate {

/// Values this small are computed whole, in a step that runs once.
inline constexpr std::int64_t small_elements = 512;
/// The longest row that members of one loop can pass to each other.
inline constexpr std::int64_t max_row_elements = 16384;

using ValueId = int;

/// A node that the plan computes or is given. Reshapes are gone: they name the same elements.
struct Value {
  Expr node;
  std::vector<ValueId> operands;

  Kind kind() const { return node->op.kind; }
};

struct Member {
  static constexpr int in_memory = -1;

  bool is_local(std::size_t operand) const { return sources[operand] != in_memory; }

  ValueId value;
  /// For each operand, the position of the earlier member of this loop that computes it, or `in_memory`.
  std::vector<int> sources{};
  /// It is written to memory, for an output or a later step.
  bool stored = false;
  /// It accumulates across rows, and is complete only when the loop ends.
  bool crosses_rows = false;
  /// It is the same in every block.
  bool invariant = false;
};

struct Step {
  std::size_t position(const Member& member) const { return &member - members.data(); }

  /// Empty for a step that runs once.
  Shape rows;
  std::vector<Member> members;
};

struct Plan {
  SizeRules sizes;
  /// Each comes after its operands.
  std::vector<Value> values;
  std::vector<ValueId> inputs, outputs;
  /// The planned type of each output, which may differ from its value's by a reshape.
  std::vector<Type> output_types;
  std::vector<Step> steps;
};

/// A back end's own form of a node; undefined if it has none.
using OwnForm = Expr (*)(const Expr& node);

Plan make_plan(const Subgraph& graph, std::span<const Shape> input_shapes, OwnForm own_form = nullptr);

/// Fills in the values, inputs and outputs. Broadcasts become explicit, so that an operand that is read
/// element by element has either one element or as many as its user visits.
void number_values(Graph graph, OwnForm own_form, Plan& plan);

/// Groups all computed values into steps, each as early as it can run.
std::vector<Step> fuse(const std::vector<Value>& values, const SizeRules& sizes);

/// Decides how each value reaches the later steps that use it: stored, or computed there again.
void place_values(Plan& plan);

/// A line for each member of the step, for people to read.
std::vector<std::string> describe(const Plan& plan, const Step& step, const Sizes& sizes);

}  // namespace variate
