#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/executor/passes.h"

namespace variate {

Graph specialize(const Subgraph& graph, std::span<const Shape> input_shapes, SizeRules& rules) {
  Graph known;
  NodeMap<Expr> inputs;
  for (std::size_t i = 0; i < graph.params.size(); ++i) {
    const Expr& param = graph.params[i];
    known.inputs.push_back(placeholder({param.dtype(), input_shapes[i]}, param->attrs.text("name")));
    inputs[param.node()] = known.inputs.back();
    rules.add_declared(param.shape());
    rules.add_input(input_shapes[i]);
  }
  const auto is_static = [](const Expr& value) { return value.shape().is_static(); };
  const auto rule = [&](const Expr& declared, Exprs&& args) {
    if (declared->op.kind == Kind::input) fail("input '{}' has no feed", declared->attrs.text("name"));
    Expr node = with_args(declared, std::move(args));
    rules.add_declared(declared.shape());
    if (node->op.derives_sizes() && !std::ranges::all_of(declared->args, is_static)) rules.add_derived(node);
    if (node->op.kind == Kind::check) {
      known.checks.push_back(node);
      return Expr(true);  // its value, in any run that succeeds
    }
    return node->op.kind == Kind::lowered ? node->op.lower(node) : node;
  };
  known.outputs = rewrite(graph.results, rule, inputs);
  return known;
}

}  // namespace variate
