#include "variate/ops/elementary.h"

#include "variate/ops/arithmetic.h"
#include "variate/ops/builtins.h"
#include "variate/ops/define_elementwise.h"
#include "variate/ops/elementary_ops.h"
#include "variate/ops/identities.h"
#include "variate/ops/logic.h"
#include "variate/ops/logistic_ops.h"
#include "variate/ops/trigonometric_ops.h"

namespace variate {
namespace {

Expr decay_at(const Expr& x) { return apply<op::Decay>(up_to_sign(x)); }
Expr excess_at(const Expr& x) { return apply<op::UnitLog1p>(decay_at(x)); }

}  // namespace

Expr pow(const Expr& x, const Expr& y, Caller caller) {
  const CallerScope scope(caller);
  return apply<op::Pow>(x, y);
}
Expr exp(const Expr& x) { return apply<op::Exp>(x); }
Expr expm1(const Expr& x) { return apply<op::Expm1>(x); }
Expr log(const Expr& x) { return apply<op::Log>(x); }
Expr log1p(const Expr& x) { return apply<op::Log1p>(x); }
Expr sin(const Expr& x) { return apply<op::Sin>(x); }
Expr cos(const Expr& x) { return apply<op::Cos>(x); }
Expr tan(const Expr& x) { return apply<op::Tan>(x); }
Expr atan(const Expr& x) { return apply<op::Atan>(x); }
Expr atan2(const Expr& x, const Expr& y) { return apply<op::Atan2>(x, y); }
Expr tanh(const Expr& x) { return apply<op::Tanh>(x); }
Expr sech2(const Expr& x) { return apply<op::Sech2>(x); }
Expr log_sech2(const Expr& x) { return apply<op::LogSech2>(x); }
Expr atanh(const Expr& x) { return apply<op::Atanh>(x); }
Expr sigmoid(const Expr& x) { return apply<op::SigmoidFromDecay>(x, decay_at(x)); }
Expr log_sigmoid(const Expr& x) { return apply<op::LogSigmoidFromExcess>(x, excess_at(x)); }
Expr logit(const Expr& x) { return apply<op::Logit>(x); }
Expr softplus(const Expr& x) { return apply<op::SoftplusFromExcess>(x, excess_at(x)); }
Expr logaddexp(const Expr& x, const Expr& y) {
  return apply<op::LogaddexpFromExcess>(x, y, excess_at(apply<op::LogaddexpGap>(x, y)));
}
Expr xlogy(const Expr& x, const Expr& y) { return apply<op::Xlogy>(x, y); }
Expr xlog1py(const Expr& x, const Expr& y) { return apply<op::Xlog1py>(x, y); }
Expr log1mexp(const Expr& x) { return apply<op::Log1mexp>(x); }

void register_elementary(Registry& registry) {
  register_elementwise(registry, op::Elementary{});
  register_elementwise(registry, op::Trigonometric{});
  register_elementwise(registry, op::LogisticStages{});
  register_composite(registry, {"sigmoid", "x"}, sigmoid);
  register_composite(registry, {"log_sigmoid", "x"}, log_sigmoid);
  register_composite(registry, {"logaddexp", "x y"}, logaddexp);
  // In Paddle, these two take further settings.
  registry.add({"logit", "x", "eps"}, [](const Exprs& x, const Attrs& a) {
    return logit(a.has("eps") ? clip(x[0], a.number("eps"), 1 - a.number("eps")) : x[0]);
  });
  registry.add({"softplus", "x", "beta threshold"}, [](const Exprs& x, const Attrs& a) {
    const Expr scaled = a.has("beta") ? x[0] * a.number("beta") : x[0];
    const Expr smooth = a.has("beta") ? softplus(scaled) / a.number("beta") : softplus(scaled);
    return a.has("threshold") ? where(scaled > a.number("threshold"), x[0], smooth) : smooth;
  });
}

}  // namespace variate
