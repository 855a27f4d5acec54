#pragma once

#include "variate/distributions/family.h"
#include "variate/ops/gamma.h"
#include "variate/ops/normal.h"

namespace variate {

struct NormalLaw {
  Expr loc, scale;
  static constexpr auto name = "Normal";
  static constexpr auto support = real;
  static constexpr std::array params{Param{"loc", &NormalLaw::loc, real},
                                     Param{"scale", &NormalLaw::scale, positive}};

  Expr log_prob(const Expr& x) const { return -0.5 * square(z(x)) - (log(scale) + log_sqrt_two_pi); }
  Expr cdf(const Expr& x) const { return ndtr(z(x)); }
  Expr log_cdf(const Expr& x) const { return log_ndtr(z(x)); }
  Expr survival_function(const Expr& x) const { return ndtr(-z(x)); }
  Expr log_survival_function(const Expr& x) const { return log_ndtr(-z(x)); }
  Expr quantile(const Expr& p) const { return loc + scale * ndtri(p); }
  Expr quantile(const Level& at) const {
    const Expr is_low = at.log_p < at.log_q, near = ndtri_exp(where(is_low, at.log_p, at.log_q));
    return loc + scale * where(is_low, near, -near);
  }
  Expr rsample(Noise& noise) const { return loc + scale * noise.normal(); }
  Expr mean() const { return loc; }
  Expr mode() const { return loc; }
  Expr stddev() const { return scale; }
  Expr entropy() const { return log(scale) + (0.5 + log_sqrt_two_pi); }
  Expr kl_divergence(const NormalLaw& q) const {
    const Expr excess = (scale - q.scale) / q.scale;
    return 0.5 * (excess * (excess + 2) + square(q.z(loc))) - log_quotient(scale, q.scale);
  }

  static NamedArguments params_mv(const Expr& mean, const Expr& variance) {
    return {{"loc", mean}, {"scale", sqrt(variance)}};
  }

  Expr z(const Expr& x) const { return (x - loc) / scale; }
};
using Normal = Family<NormalLaw>;

}  // namespace variate
