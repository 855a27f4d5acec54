#include "variate/ops/checks.h"

#include <cmath>

#include "variate/core/fail.h"
#include "variate/ops/builtins.h"
#include "variate/ops/define_elementwise.h"

namespace variate {
namespace {

struct Require : Op {
  Require() : Op({"require", "good value", "subject expected"}, Kind::check) {}
  Type infer(Types args, const Attrs& attrs) const override {
    if (args[0].dtype != DType::boolean) fail("'good' is {}, expected bool", args[0].dtype);
    broadcast(args[0].shape, args[1].shape);
    attrs.text("subject");
    attrs.text("expected");
    return {DType::boolean};
  }
  Expr simplify(const Expr& node) const override {
    const Tensor* good = constant_value(node->args[0]);
    const auto holds = [](bool flag) { return flag; };
    return good != nullptr && std::ranges::all_of(good->values<bool>(), holds) ? Expr(true) : node;
  }
};

/// It is refused only when planned, since a rule builds the slopes of all its arguments, needed or not.
struct NoGradient : Op {
  NoGradient() : Op({"no_gradient", "", "of"}, Kind::lowered) {}
  Type infer(Types /*args*/, const Attrs& /*attrs*/) const override { return {DType::float64, {}, true}; }
  Expr lower(const Expr& node) const override {
    fail<Unavailable>("the gradient of {} is not available", node->attrs.text("of"));
  }
};

}  // namespace

Expr require(const Expr& good, const Expr& value, const std::string& subject, const std::string& expected,
             Caller caller) {
  const CallerScope scope(caller);
  return build<Require>({good, value}, {{"subject", subject}, {"expected", expected}});
}

std::string describe_failed_check(const Node& check, const Shape& index, double value) {
  // The sign of a NaN depends on the processor, and means nothing.
  if (std::isnan(value)) value = std::abs(value);
  const bool single = check.args[1].dtype() == DType::float32;
  return fmt::format("{}{} is {}, expected {}", check.attrs.text("subject"),
                     index.empty() ? "" : to_string(index),
                     single ? fmt::to_string(static_cast<float>(value)) : fmt::to_string(value),
                     check.attrs.text("expected"));
}

Expr no_gradient(const char* what) { return build<NoGradient>({}, {{"of", std::string(what)}}); }

void register_checks(Registry& registry) { registry.add<Require, NoGradient>(); }

}  // namespace variate
