#include "variate/executor/plan.h"

#include "variate/core/fail.h"
#include "variate/core/flat_map.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/executor/simplifier.h"

namespace variate {
namespace {

Graph simplified(const Subgraph& graph, std::span<const Shape> input_shapes, SizeRules& rules) {
  Simplifier simplifier;
  return specialize(graph, input_shapes, rules, &simplifier);
}

void number_values(const Graph& graph, Plan& plan) {
  FlatNodeMap<ValueId> ids;
  for (const Expr& node : topological_order(joined(graph.inputs, graph.roots()))) {
    if (node->op.kind == Kind::shape) continue;
    std::vector<ValueId> operands(node->op.operand_count(*node.node()));
    for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = ids.at(node->args[i].node());
    if (node->op.kind == Kind::reshape) {
      ids[node.node()] = operands[0];
    } else {
      ids[node.node()] = static_cast<ValueId>(plan.values.size());
      plan.values.push_back({node, std::move(operands)});
    }
  }
  for (const Expr& input : graph.inputs) plan.inputs.push_back(ids.at(input.node()));
  for (const Expr& output : graph.outputs) plan.outputs.push_back(ids.at(output.node()));
  plan.output_types = types_of(graph.outputs);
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
  number_values(align_operands(simplified(graph, input_shapes, plan.sizes), own_form), plan);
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
