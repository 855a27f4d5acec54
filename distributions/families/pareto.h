#pragma once

#include "variate/distributions/family.h"
#include "variate/distributions/noted_log.h"
#include "variate/ops/gamma.h"

namespace variate {

struct ParetoLaw {
  Expr scale, alpha;
  static constexpr auto name = "Pareto";
  static constexpr std::array params{Param{"scale", &ParetoLaw::scale, positive},
                                     Param{"alpha", &ParetoLaw::alpha, positive}};
  Support support() const { return at_least(scale).with_finite_ends(); }

  Expr log_prob(const Expr& x) const {
    return (log(alpha) - log(scale)) - (alpha + 1) * log_quotient(x, scale);
  }
  Expr log_prob_at_log(const Expr& t) const {
    return where(t < log(scale), -infinity, (log(alpha) - log(scale)) - (alpha + 1) * (t - log(scale)));
  }
  Expr log_survival_function(const Expr& x) const { return -alpha * log_quotient(x, scale); }
  Expr quantile(const Level& at) const { return scale * exp(at.log_q / -alpha); }
  Expr rsample(Noise& noise) const {
    const Expr z = log(noise.uniform()) / -alpha;
    return with_log(scale * exp(z), log(scale) + z);
  }
  Expr mean() const { return where(alpha > 1, scale + scale / (alpha - 1), infinity); }
  Expr mode() const { return scale; }
  Expr stddev() const { return where(alpha > 2, scale / (alpha - 1) * sqrt(1 + 2 / (alpha - 2)), infinity); }
  Expr variance() const {
    const Expr excess = scale / (alpha - 1);
    return where(alpha > 2, square(excess) * (1 + 2 / (alpha - 2)), infinity);
  }
  Expr entropy() const { return log(scale) - log(alpha) + 1 + 1 / alpha; }
  Expr kl_divergence(const ParetoLaw& q) const {
    return where(scale < q.scale, infinity,
                 q.alpha * log_quotient(scale, q.scale) + deviance(alpha, q.alpha) / alpha);
  }
};
using Pareto = Family<ParetoLaw>;

}  // namespace variate
