#include "variate/ops/gamma.h"

#include "variate/core/autodiff.h"
#include "variate/ops/arithmetic.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/builtins.h"
#include "variate/ops/define_elementwise.h"
#include "variate/ops/elementary.h"
#include "variate/ops/gamma_ops.h"
#include "variate/ops/promotion.h"

namespace variate {

Expr lgamma(const Expr& x) { return apply<op::Lgamma>(x); }
Expr lgamma1p(const Expr& x) { return apply<op::Lgamma1p>(x); }
Expr digamma(const Expr& x) { return apply<op::Digamma>(x); }
Expr trigamma(const Expr& x) { return apply<op::Trigamma>(x); }
Expr polygamma(const Expr& x, const Expr& n) { return apply<op::Polygamma>(x, n); }
Expr lbeta(const Expr& a, const Expr& b) { return apply<op::Lbeta>(a, b); }
Expr lgamma_difference(const Expr& x, const Expr& d) { return apply<op::LgammaDifference>(x, d); }
Expr digamma_difference(const Expr& x, const Expr& d) { return apply<op::DigammaDifference>(x, d); }
Expr trigamma_difference(const Expr& x, const Expr& d) { return apply<op::TrigammaDifference>(x, d); }
Expr digamma_minus_log(const Expr& x) { return apply<op::StirlingSlope>(x) - 0.5 / x; }
Expr stirling_remainder(const Expr& x) { return apply<op::StirlingRemainder>(x); }
Expr log1pmx(const Expr& x) { return apply<op::Log1pmx>(x); }
Expr log_quotient(const Expr& x, const Expr& y) { return apply<op::LogQuotient>(x, y); }
Expr deviance(const Expr& x, const Expr& m) { return apply<op::Deviance>(x, m); }

Expr log_gamma_density(const Expr& a, const Expr& x) { return log_gamma_density(a, x, log(x)); }

Expr log_gamma_density(const Expr& a, const Expr& x, const Expr& log_x) {
  return apply<op::GammaDensityKernel>(a, x, log_x, apply<op::GammaDensityOffset>(a));
}

Expr log_poisson_mass(const Expr& k, const Expr& rate) { return log_gamma_density(k + 1, rate); }

Expr log_poisson_mass(const Expr& k, const Expr& rate, const Expr& log_rate) {
  return log_gamma_density(k + 1, rate, log_rate);
}

Expr log_beta_density(const Expr& a, const Expr& b, const Expr& x, const Expr& y) {
  return log_beta_density(a, b, x, y, log(x), log(y));
}

// Two gamma variables, given that their sum is n. Any n will do, and a + b puts all three near their modes.
Expr log_beta_density(const Expr& a, const Expr& b, const Expr& x, const Expr& y, const Expr& log_x,
                      const Expr& log_y) {
  const Expr n = a + b, log_n = log(n);
  const Expr value = log_gamma_density(a, n * x, log_n + log_x) + log_gamma_density(b, n * y, log_n + log_y) +
                     (log_n - log_gamma_density(n, n, log_n));
  // The three terms' slopes would cancel, so the slopes come from the plain form.
  const auto rise = [&](const Expr& own, const Expr& other) {  // ψ(n) - ψ(own)
    return log1p(other / own) + (digamma_minus_log(n) - digamma_minus_log(own));
  };
  return custom_gradient(value, {a, b, log_x, log_y}, [&](const Expr& g, const Expr& /*value*/) {
    const auto to = [&](const Expr& input, const Expr& slope) {
      return convert(sum_like(strong_multiply(g, slope), input), input.type());
    };
    return Exprs{to(a, log_x + rise(a, b)), to(b, log_y + rise(b, a)), to(log_x, a - 1), to(log_y, b - 1)};
  });
}

Expr log_binomial_mass(const Expr& k, const Expr& n, const Expr& p, const Expr& q) {
  return log_binomial_mass(k, n, p, q, log(p), log(q));
}

// Likewise, two Poisson counts given that their sum is n.
Expr log_binomial_mass(const Expr& k, const Expr& n, const Expr& p, const Expr& q, const Expr& log_p,
                       const Expr& log_q) {
  const Expr rate = stop_gradient(n), log_rate = log(rate);
  return log_poisson_mass(k, rate * p, log_rate + log_p) +
         log_poisson_mass(n - k, rate * q, log_rate + log_q) - log_poisson_mass(n, rate, log_rate);
}

// a + lgamma(a) + (1 - a) ψ(a), less the terms that cancel.
Expr gamma_entropy(const Expr& a) {
  return stirling_remainder(a) + 0.5 * log(a) + math::log_sqrt_two_pi + (1 - a) * digamma_minus_log(a);
}

Expr beta_entropy(const Expr& a, const Expr& b) {
  return gamma_entropy(a) + gamma_entropy(b) - gamma_entropy(a + b) - digamma(a + b);
}

Expr lgamma_divergence(const Expr& a, const Expr& c) { return apply<op::LgammaDivergence>(a, c); }

// The rates only move the point from which the deviance is measured, so equal means cost no digits.
Expr gamma_kl(const Expr& a, const Expr& rate, const Expr& c, const Expr& other_rate) {
  return apply<op::DivergenceBeyondDeviance>(a, c) + deviance(c, a * (other_rate / rate));
}

Expr beta_kl(const Expr& a, const Expr& b, const Expr& c, const Expr& d) {
  return apply<op::BetaKl>(a, b, c, d);
}

void register_gamma_functions(Registry& registry) {
  register_elementwise(registry, op::GammaFunctions{});
  register_composite(registry, {"digamma_minus_log", "x"}, digamma_minus_log);
}

}  // namespace variate
