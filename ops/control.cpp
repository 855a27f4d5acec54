#include "variate/ops/control.h"

#include "variate/core/fail.h"
#include "variate/core/primitives.h"
#include "variate/core/subgraph.h"
#include "variate/ops/builtins.h"
#include "variate/ops/promotion.h"

namespace variate {
namespace {

/// The arguments are the body's: whether to go on, the carried values, then what the body captured.
/// The body gives the next flag and values, and the node gives the last.
struct WhileLoop : Op {
  WhileLoop() : Op({"while_loop", "go_on values...", "body"}, Kind::loop) {}
  Type infer(Types args, const Attrs& attrs) const override {
    const Subgraph& body = attrs.subgraph("body");
    if (args[0].dtype != DType::boolean || !may_equal(args[0].shape.size(), 1)) {
      fail("the condition is {}{}, expected one bool", args[0].dtype, args[0].shape);
    }
    if (body.params.size() != args.size() || body.results.empty() || body.results.size() > args.size()) {
      fail("a body from {} values to {} does not fit {} arguments", body.params.size(), body.results.size(),
           args.size());
    }
    for (std::size_t i = 0; i < args.size(); ++i) {
      for (const Exprs* side : {&body.params, &body.results}) {
        if (i >= side->size() || may_match((*side)[i].type(), args[i])) continue;
        fail("the body turns {}{} into {}{}", args[i].dtype, args[i].shape, (*side)[i].dtype(),
             (*side)[i].shape());
      }
    }
    return {DType::boolean};
  }
  std::vector<Type> infer_results(Types args, const Attrs& attrs) const override {
    return {args.begin(), args.begin() + std::ssize(attrs.subgraph("body").results)};
  }
};

}  // namespace

Exprs while_loop(const std::function<Expr(const Exprs&)>& condition,
                 const std::function<Exprs(const Exprs&)>& body, const Exprs& values) {
  const Exprs start = joined({condition(values)}, values);
  const Traced traced = trace(types_of(start), [&](const Exprs& carried) {
    Exprs next = body({carried.begin() + 1, carried.end()});
    if (next.size() != values.size())
      fail("while_loop: the body turns {} values into {}", values.size(), next.size());
    for (std::size_t i = 0; i < next.size(); ++i) {
      if (next[i].type().weak) next[i] = convert(next[i], values[i].type());
    }
    return joined({condition(next)}, next);
  });
  const Exprs last = results(build<WhileLoop>(joined(start, traced.captures), {{"body", traced.subgraph}}));
  return {last.begin() + 1, last.end()};
}

void register_control(Registry& registry) { registry.add<WhileLoop>(); }

}  // namespace variate
