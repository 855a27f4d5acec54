#include "variate/ops/loops.h"

#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/core/sweep.h"
#include "variate/ops/builtins.h"
#include "variate/ops/checks.h"
#include "variate/ops/logic.h"

namespace variate {
namespace {

/// The subgraph must take the arguments, and give new values for those from `first` on.
void expect_fit(const Subgraph& body, Types args, std::size_t first) {
  if (body.params.size() != args.size() || first + body.results.size() > args.size()) {
    fail("a body from {} values to {} does not fit {} arguments", body.params.size(), body.results.size(),
         args.size());
  }
  const auto expect = [](const Type& arg, const Expr& value) {
    if (may_match(value.type(), arg)) return;
    fail("the body turns {}{} into {}{}", arg.dtype, arg.shape, value.dtype(), value.shape());
  };
  for (std::size_t i = 0; i < args.size(); ++i) expect(args[i], body.params[i]);
  for (std::size_t i = 0; i < body.results.size(); ++i) expect(args[first + i], body.results[i]);
}

struct WhileLoop : ForwardModeOp {
  WhileLoop() : ForwardModeOp({"while_loop", "go_on values...", "body"}, Kind::loop) {}
  Type infer(Types args, const Attrs& attrs) const override {
    if (args[0].dtype != DType::boolean || !may_equal(args[0].shape.size(), 1))
      fail("the condition is {}{}, expected one bool", args[0].dtype, args[0].shape);
    if (attrs.subgraph("body").results.empty()) fail("the body gives no condition");
    expect_fit(attrs.subgraph("body"), args, 0);
    return {DType::boolean};
  }
  std::vector<Type> infer_results(Types args, const Attrs& attrs) const override {
    std::vector<Type> types(args.begin(), args.begin() + std::ssize(attrs.subgraph("body").results));
    types.push_back({DType::int64});
    return types;
  }
  Exprs grad(const Backward& b) const override { return while_loop_grad(b); }
  Exprs grad_of_sources(const Backward& b, const Exprs& sources) const override {
    return while_loop_grad_of_sources(b, sources);
  }
};

struct ReverseLoop : Op {
  ReverseLoop() : Op({"reverse_loop", "passes values...", "body backward"}, Kind::loop) {}
  Type infer(Types args, const Attrs& attrs) const override {
    if (args[0] != Type{DType::int64})
      fail("'passes' is {}{}, expected int64[]", args[0].dtype, args[0].shape);
    const Subgraph& backward = attrs.subgraph("backward");
    if (backward.results.empty()) fail("'backward' gives nothing");
    expect_fit(backward, args, 1);
    expect_fit(attrs.subgraph("body"), args, 1 + backward.results.size());
    return {DType::boolean};
  }
  std::vector<Type> infer_results(Types args, const Attrs& attrs) const override {
    return {args.begin() + 1, args.begin() + 1 + std::ssize(attrs.subgraph("backward").results)};
  }
  Exprs grad(const Backward& b) const override { return reverse_loop_grad(b); }
};

Attr as_attr(Subgraph subgraph) { return std::make_shared<const Subgraph>(std::move(subgraph)); }

}  // namespace

Exprs run_while(Subgraph body, Exprs args) {
  const auto is_check = [](const Expr& value) { return value->op.kind == Kind::check; };
  const bool has_checks = std::ranges::any_of(topological_order(body.results), is_check);
  const Exprs last = results(build<WhileLoop>(std::move(args), {{"body", as_attr(std::move(body))}}));
  Exprs carried(last.begin() + 1, last.end() - 1);
  if (!has_checks) return carried;
  // This never fails, but it has the loop run, and so make its own checks, where a result lends only its
  // shape.
  const Expr ended = require(!last[0], 0, "the loop", "to have ended");
  for (Expr& value : carried) value = after(value, {ended});
  return carried;
}

Exprs run_in_reverse(Subgraph body, Subgraph backward, Exprs args) {
  return results(build<ReverseLoop>(
      std::move(args), {{"body", as_attr(std::move(body))}, {"backward", as_attr(std::move(backward))}}));
}

void register_loops(Registry& registry) { registry.add<WhileLoop, ReverseLoop>(); }

}  // namespace variate
