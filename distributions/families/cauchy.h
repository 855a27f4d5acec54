#pragma once

#include "variate/distributions/family.h"

namespace variate {

struct CauchyLaw {
  Expr loc, scale;
  static constexpr auto name = "Cauchy";
  static constexpr auto support = real;
  static constexpr std::array params{Param{"loc", &CauchyLaw::loc, real},
                                     Param{"scale", &CauchyLaw::scale, positive}};

  Expr log_prob(const Expr& x) const {
    // -log(1 + z²), which far out is -2 log |z|, where z² could overflow.
    const Expr distance = abs(z(x)), is_far = distance > 0x1p30;
    return where(is_far, -2.0, -1.0) * log(where(is_far, distance, 1 + square(z(x)))) - log(pi * scale);
  }
  Expr cdf(const Expr& x) const { return below(z(x)); }
  Expr survival_function(const Expr& x) const { return below(-z(x)); }
  Expr quantile(const Level& at) const {
    // tan(π (p - 1/2)), which in the tails is -1 / tan(π p) or 1 / tan(π q).
    const Expr is_low = at.p < 0.25, is_high = at.q < 0.25;
    const Expr t = tan(pi * where(is_low, at.p, where(is_high, -at.q, at.p - 0.5)));
    return loc + scale * where(is_low || is_high, -1 / t, t);
  }
  static Expr mean() { return not_a_number; }
  static Expr variance() { return not_a_number; }
  Expr mode() const { return loc; }
  Expr entropy() const { return log(4 * pi * scale); }
  Expr kl_divergence(const CauchyLaw& q) const {
    const Expr unit = 2 * sqrt(scale) * sqrt(q.scale);
    return log1p(square((scale - q.scale) / unit) + square((loc - q.loc) / unit));
  }

 private:
  Expr z(const Expr& x) const { return (x - loc) / scale; }
  /// 1/2 + atan(z) / π, without the cancellation.
  static Expr below(const Expr& z) { return where(abs(z) == infinity, z > 0, atan2(1, -z) / pi); }
};
using Cauchy = Family<CauchyLaw>;

}  // namespace variate
