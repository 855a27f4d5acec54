#pragma once

#include "variate/distributions/family.h"
#include "variate/ops/gamma.h"

namespace variate {

struct LaplaceLaw {
  Expr loc, scale;
  static constexpr auto name = "Laplace";
  static constexpr auto support = real;
  static constexpr std::array params{Param{"loc", &LaplaceLaw::loc, real},
                                     Param{"scale", &LaplaceLaw::scale, positive}};

  Expr log_prob(const Expr& x) const { return -abs(z(x)) - log(2 * scale); }
  Expr cdf(const Expr& x) const { return below(z(x)); }
  Expr survival_function(const Expr& x) const { return below(-z(x)); }
  Expr log_cdf(const Expr& x) const { return log_below(z(x)); }
  Expr log_survival_function(const Expr& x) const { return log_below(-z(x)); }
  Expr quantile(const Level& at) const {
    return loc + scale * where(at.p < 0.5, at.log_p + ln2, -(at.log_q + ln2));
  }
  Expr mean() const { return loc; }
  Expr mode() const { return loc; }
  Expr stddev() const { return math::sqrt2 * scale; }
  Expr variance() const { return 2 * square(scale); }
  Expr entropy() const { return 1 + log(2 * scale); }
  Expr kl_divergence(const LaplaceLaw& q) const {
    // abs would lose the curvature at 0.
    const Expr distance = where(q.loc < loc, loc - q.loc, q.loc - loc), t = distance / scale;
    const Expr shift = where(t < 1, scale * (t + expm1(-t)), distance + scale * expm1(-t));
    return (shift + (scale - q.scale)) / q.scale - log_quotient(scale, q.scale);
  }

 private:
  Expr z(const Expr& x) const { return (x - loc) / scale; }
  /// The mass beyond z. abs would lose its slope at 0.
  static Expr beyond(const Expr& z) { return exp(minimum(z, -z)) / 2; }
  static Expr below(const Expr& z) { return where(z < 0, beyond(z), 1 - beyond(z)); }
  static Expr log_below(const Expr& z) { return where(z < 0, z - ln2, log1p(-exp(-z) / 2)); }
};
using Laplace = Family<LaplaceLaw>;

}  // namespace variate
