#pragma once

#include <numbers>

#include "variate/distributions/family.h"
#include "variate/distributions/stable_forms.h"
#include "variate/ops/gamma.h"

namespace variate {

struct GumbelLaw {
  Expr loc, scale;
  static constexpr auto name = "Gumbel";
  static constexpr auto support = real;
  static constexpr std::array params{Param{"loc", &GumbelLaw::loc, real},
                                     Param{"scale", &GumbelLaw::scale, positive}};

  Expr log_prob(const Expr& x) const {
    return where(t(x) == infinity, -infinity, t(x) - exp(t(x))) - log(scale);
  }
  Expr log_cdf(const Expr& x) const { return -exp(t(x)); }
  Expr survival_function(const Expr& x) const { return -expm1(log_cdf(x)); }
  Expr log_survival_function(const Expr& x) const { return log_cdf_from_log_hazard(t(x)); }
  Expr quantile(const Level& at) const { return loc - scale * log_hazard(at.log_q, at.log_p); }
  Expr rsample(Noise& noise) const { return loc - scale * log(-log(noise.uniform())); }
  Expr mean() const { return loc + math::euler_gamma * scale; }
  Expr mode() const { return loc; }
  Expr stddev() const { return pi / (math::sqrt2 * std::numbers::sqrt3) * scale; }
  Expr entropy() const { return log(scale) + (1 + math::euler_gamma); }
  Expr kl_divergence(const GumbelLaw& q) const {
    const Expr excess = (scale - q.scale) / q.scale, r = scale / q.scale, shift = q.t(loc);
    const Expr spread = math::euler_gamma * excess - log_quotient(scale, q.scale);
    return where(r == infinity || abs(shift) == infinity, infinity,
                 (expm1(lgamma1p(r) + shift) - shift) + spread);
  }

  /// Minus the standardised value. It is the logarithm of a standard exponential variable.
  Expr t(const Expr& x) const { return (loc - x) / scale; }
};
using Gumbel = Family<GumbelLaw>;

}  // namespace variate
