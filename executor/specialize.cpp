#include "variate/executor/specialize.h"
#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/executor/simplifier.h"

namespace variate {

Graph specialize(const Subgraph& graph, std::span<const Shape> input_shapes, SizeRules& rules,
                 Simplifier* simplifier) {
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
  const auto remade = [&](const Expr& node, Exprs&& args) {
    return simplifier != nullptr ? simplifier->simplest(node, std::move(args))
                                 : with_args(node, std::move(args));
  };
  // The value of a check, in any run that succeeds.
  Expr passed = remade(true, {});
  const auto rule = [&](const Expr& declared, Exprs&& args) {
    if (declared->op.kind == Kind::input) fail("input '{}' has no feed", declared->attrs.text("name"));
    const Op& op = declared->op;
    rules.add_declared(declared.shape());
    // A lowered op needs its node to be built, and so do the size rules.
    const bool derives_sizes = op.derives_sizes() && !std::ranges::all_of(declared->args, is_static);
    const Expr node = derives_sizes || op.kind == Kind::lowered ? with_args(declared, Exprs(args)) : declared;
    if (derives_sizes) rules.add_derived(node);
    if (op.kind == Kind::lowered)
      return simplifier != nullptr ? simplifier->settled(op.lower(node), node) : op.lower(node);
    if (op.kind != Kind::check) return remade(node, std::move(args));
    known.checks.push_back(remade(declared, std::move(args)));
    return passed;
  };
  known.outputs = rewrite(graph.results, rule, inputs);
  return known;
}

}  // namespace variate
