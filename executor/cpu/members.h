#pragma once
// Small questions about the members of a loop.

#include "variate/executor/plan.h"
#include "variate/ops/kinds.h"

namespace variate::cpu {

inline const Node& node_of(const Member& member, const Plan& plan) {
  return *plan.values[member.value].node.node();
}

inline bool is_choice(const Node& node) {
  return node.op.kind == Kind::elementwise &&
         static_cast<const ElementwiseOp&>(node.op).typing == op::Typing::choice;
}

/// For an elementwise node or a draw, as in `Instruction::uniform`.
inline unsigned uniform_operands(const Node& node) {
  unsigned uniform = 0;
  for (std::size_t i = 0; i < node.op.operand_count(node); ++i) uniform |= is_streamed(node, i) ? 0 : 1U << i;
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
