#include "variate/ops/elementary.h"

#include "variate/ops/arithmetic.h"
#include "variate/ops/builtins.h"
#include "variate/ops/define_elementwise.h"
#include "variate/ops/elementary_ops.h"
#include "variate/ops/logic.h"

namespace variate {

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
Expr sigmoid(const Expr& x) { return apply<op::Sigmoid>(x); }
Expr log_sigmoid(const Expr& x) { return apply<op::LogSigmoid>(x); }
Expr logit(const Expr& x) { return apply<op::Logit>(x); }
Expr softplus(const Expr& x) { return apply<op::Softplus>(x); }
Expr logaddexp(const Expr& x, const Expr& y) { return apply<op::Logaddexp>(x, y); }
Expr logaddexp_share(const Expr& x, const Expr& y) { return apply<op::LogaddexpShare>(x, y); }
Expr xlogy(const Expr& x, const Expr& y) { return apply<op::Xlogy>(x, y); }
Expr xlog1py(const Expr& x, const Expr& y) { return apply<op::Xlog1py>(x, y); }
Expr log1mexp(const Expr& x) { return apply<op::Log1mexp>(x); }

namespace {

template <class O>
void register_op(Registry& registry, O /*op*/) {
  register_elementwise(registry, op::List<O>{});
}

// In Paddle, these two take further settings.
void register_op(Registry& registry, op::Logit /*op*/) {
  registry.add({"logit", "x", "eps"}, [](const Exprs& x, const Attrs& a) {
    return logit(a.has("eps") ? clip(x[0], a.number("eps"), 1 - a.number("eps")) : x[0]);
  });
}

void register_op(Registry& registry, op::Softplus /*op*/) {
  registry.add({"softplus", "x", "beta threshold"}, [](const Exprs& x, const Attrs& a) {
    const Expr scaled = a.has("beta") ? x[0] * a.number("beta") : x[0];
    const Expr smooth = a.has("beta") ? softplus(scaled) / a.number("beta") : softplus(scaled);
    return a.has("threshold") ? where(scaled > a.number("threshold"), x[0], smooth) : smooth;
  });
}

template <class... Ops>
void register_each(Registry& registry, op::List<Ops...> /*ops*/) {
  (register_op(registry, Ops{}), ...);
}

}  // namespace

void register_elementary(Registry& registry) { register_each(registry, op::Elementary{}); }

}  // namespace variate
