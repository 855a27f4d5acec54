#pragma once
// Small questions about the members of a loop.

#include <algorithm>

#include "variate/executor/plan.h"

namespace variate::cpu {

inline const Node& node_of(const Member& member, const Plan& plan) {
  return *plan.values[member.value].node.node();
}

/// Where a value stands among the members, which are in the order of their values.
inline std::size_t position_of(ValueId id, const Step& step) {
  return std::ranges::lower_bound(step.members, id, {}, &Member::value) - step.members.begin();
}

/// For an elementwise node, as in `Instruction::uniform`.
inline unsigned uniform_operands(const Node& node) {
  unsigned uniform = 0;
  for (std::size_t i = 0; i < node.args.size(); ++i) uniform |= is_streamed(node, i) ? 0 : 1U << i;
  return uniform;
}

/// The dimensions of a tensor within one of the loop's rows.
inline Shape row_dims(const Shape& shape, const Step& step) {
  return shape.squeezed().from(step.rows.rank());
}

/// The most elements that those can have in any run.
inline std::int64_t row_bound(const Shape& shape, const Step& step, const Plan& plan) {
  return plan.sizes.bound(row_dims(shape, step));
}

/// The elements of a planned shape at these sizes.
inline std::int64_t element_count(const Shape& planned, const Sizes& sizes) {
  std::int64_t count = 1;
  for (const std::int64_t dim : planned) count *= sizes(dim);
  return count;
}

}  // namespace variate::cpu
