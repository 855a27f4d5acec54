#pragma once

#include "variate/distributions/families/gumbel.h"
#include "variate/distributions/noted_log.h"

namespace variate {

struct WeibullLaw {
  Expr scale, concentration;
  static constexpr auto name = "Weibull";
  static constexpr auto support = nonnegative;
  static constexpr std::array params{Param{"scale", &WeibullLaw::scale, positive},
                                     Param{"concentration", &WeibullLaw::concentration, positive}};

  Expr log_prob(const Expr& x) const {
    return (log(concentration) - log(scale)) + strong_multiply(concentration - 1, log_quotient(x, scale)) -
           hazard(x);
  }
  Expr log_prob_at_log(const Expr& t) const {
    const Expr z = t - log(scale);
    return (log(concentration) - log(scale)) + (concentration - 1) * z - exp(concentration * z);
  }
  Expr log_cdf(const Expr& x) const {
    return log_cdf_from_log_hazard(concentration * log_quotient(x, scale));
  }
  Expr cdf(const Expr& x) const { return -expm1(-hazard(x)); }
  Expr log_survival_function(const Expr& x) const { return -hazard(x); }
  Expr quantile(const Level& at) const { return scale * exp(log_hazard(at.log_p, at.log_q) / concentration); }
  Expr rsample(Noise& noise) const {
    const Expr z = log(-log(noise.uniform())) / concentration;
    return with_log(scale * exp(z), log(scale) + z);
  }
  Expr mean() const { return scale * exp(lgamma1p(1 / concentration)); }
  Expr mode() const {
    return where(concentration > 1, scale * pow((concentration - 1) / concentration, 1 / concentration), 0);
  }
  /// The variance is scale² (Γ(1 + 2u) - Γ(1 + u)²) for u = 1 / concentration, which cancels at a small u.
  Expr stddev() const {
    const Expr u = 1 / concentration;
    const Expr log_ratio = second_difference(
        lgamma1p, [](const Expr& t) { return trigamma(1 + t); }, u);
    return scale * exp(lgamma1p(2 * u) / 2) * sqrt(-expm1(-log_ratio));
  }
  Expr entropy() const {
    return math::euler_gamma * (1 - 1 / concentration) + log(scale) - log(concentration) + 1;
  }
  /// -log(x / q.scale) is a Gumbel variable under both.
  Expr kl_divergence(const WeibullLaw& q) const {
    return GumbelLaw{log_quotient(q.scale, scale), 1 / concentration}.kl_divergence(
        {0.0, 1 / q.concentration});
  }

 private:
  /// The cumulative hazard, (x / scale)^concentration.
  Expr hazard(const Expr& x) const {
    return where(x == 0, power_at_zero(x / scale, concentration),
                 exp(concentration * log_quotient(x, scale)));
  }
};
using Weibull = Family<WeibullLaw>;

}  // namespace variate
