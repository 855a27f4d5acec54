#include "variate/executor/plan.h"

#include "variate/core/fail.h"
#include "variate/core/primitives.h"
#include "variate/executor/simplifier.h"

namespace variate {
namespace {

Graph simplified(const Subgraph& graph, std::span<const Shape> input_shapes, SizeRules& rules) {
  Simplifier simplifier;
  return specialize(graph, input_shapes, rules, &simplifier);
}

std::string label(const Plan& plan, ValueId id) {
  const Expr& node = plan.values[id].node;
  if (node->op.kind == Kind::input && !node->attrs.text("name").empty()) return node->attrs.text("name");
  const Tensor* value = constant_value(node);
  return value != nullptr && value->size() == 1 ? fmt::format("{:.6g}", value->item<double>())
                                                : fmt::format("%{}", id);
}

}  // namespace

Plan make_plan(const Subgraph& graph, std::span<const Shape> input_shapes, OwnForm own_form) {
  Plan plan;
  number_values(simplified(graph, input_shapes, plan.sizes), own_form, plan);
  plan.steps = fuse(plan.values, plan.sizes);
  place_values(plan);
  return plan;
}

std::vector<std::string> describe(const Plan& plan, const Step& step, const Sizes& sizes) {
  std::vector<std::string> lines;
  for (const Member& member : step.members) {
    const Value& value = plan.values[member.value];
    std::string line = fmt::format("%{} = {}", member.value, value.node->op.name());
    for (const ValueId operand : value.operands) line += " " + label(plan, operand);
    if (value.kind() != Kind::check && value.kind() != Kind::loop) {
      line += fmt::format(" : {}{}", value.node.dtype(), sizes(value.node.shape()));
    }
    lines.push_back(line + (member.stored ? ", stored" : member.invariant ? ", once" : ""));
  }
  return lines;
}

}  // namespace variate
