#include "variate/core/autodiff.h"

#include "variate/core/fail.h"
#include "variate/core/primitives.h"
#include "variate/core/registry.h"
#include "variate/core/subgraph.h"
#include "variate/core/sweep.h"

namespace variate {
namespace {

/// The arguments are the value, the inputs, then what the rule captured.
struct CustomGradient : Op {
  CustomGradient() : Op({"custom_gradient", "value inputs...", "rule"}, Kind::lowered, 1) {}
  Type infer(Types args, const Attrs& attrs) const override {
    const Exprs& slopes = attrs.subgraph("rule").results;
    if (slopes.size() >= args.size()) fail("the rule gives more gradients than there are inputs");
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      const Type& input = args[i + 1];
      if (!may_match(slopes[i].type(), input)) {
        fail("the rule gives {}{} for input {}, which is {}{}", slopes[i].dtype(), slopes[i].shape(), i,
             input.dtype, input.shape);
      }
    }
    return args[0];
  }
  bool differentiable(const Node& node, std::size_t arg) const override {
    return arg >= 1 && arg <= node.attrs.subgraph("rule").results.size();
  }
  Exprs grad(const Backward& b) const override {
    const Subgraph& rule = b.y->attrs.subgraph("rule");
    const Exprs captures(b.y->args.begin() + 1 + std::ssize(rule.results), b.y->args.end());
    return joined({Expr()}, rule(joined({b.g(), b.y}, captures)));
  }
};

void expect_float(const Expr& value, const char* role) {
  if (!is_float(value.dtype())) fail("grad: {} is {}, expected a float", role, value.dtype());
}

}  // namespace

Exprs gradients(const Exprs& targets, const Exprs& wrt, const Exprs& weights) {
  if (weights.size() != targets.size())
    fail("grad: {} weights for {} targets", weights.size(), targets.size());
  for (const Expr& target : targets) expect_float(target, "the target");
  for (const Expr& source : wrt) expect_float(source, "the value to differentiate by");
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (may_match(weights[i].type(), targets[i].type())) continue;
    fail("grad: weight {} is {}{}, expected {}{}", i, weights[i].dtype(), weights[i].shape(),
         targets[i].dtype(), targets[i].shape());
  }

  // The gradient skips a transform's output on its way to the transform's input (see `same_value`), so
  // such an output gets a sweep to itself.
  Exprs plain;
  std::remove_copy_if(wrt.begin(), wrt.end(), std::back_inserter(plain), is_image);
  const Exprs shared = pull_back(targets, weights, plain);

  Exprs slopes;
  auto next_shared = shared.begin();
  for (const Expr& source : wrt) {
    const Expr slope = is_image(source) ? pull_back(targets, weights, {source})[0] : *next_shared++;
    slopes.push_back(after(slope.defined() ? slope : full_like(source, 0), targets));
  }
  return slopes;
}

Exprs gradients(const Expr& target, const Exprs& wrt) {
  return gradients({target}, wrt, {full_like(target, 1)});
}

Expr custom_gradient(const Expr& value, const Exprs& inputs, const GradientRule& rule) {
  const Traced traced = trace(types_of({value, value}), [&](const Exprs& p) { return rule(p[0], p[1]); });
  if (traced.subgraph->results.size() != inputs.size()) {
    fail("custom_gradient: the rule gives {} gradients for {} inputs", traced.subgraph->results.size(),
         inputs.size());
  }
  return build<CustomGradient>(joined(joined({value}, inputs), traced.captures), {{"rule", traced.subgraph}});
}

void register_autodiff(Registry& registry) {
  registry.add<CustomGradient>();
  registry.add({"grad", "target wrt"},
               [](const Exprs& x, const Attrs&) { return gradients(x[0], {x[1]})[0]; });
}

}  // namespace variate
