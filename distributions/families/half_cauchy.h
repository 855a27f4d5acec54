#pragma once

#include "variate/distributions/families/cauchy.h"
#include "variate/distributions/stable_forms.h"

namespace variate {

struct HalfCauchyLaw {
  Expr scale;
  static constexpr auto name = "HalfCauchy";
  static constexpr auto support = nonnegative;
  static constexpr std::array params{Param{"scale", &HalfCauchyLaw::scale, positive}};

  Expr log_prob(const Expr& x) const { return -log(right_angle * scale) - log1p_square(x / scale); }
  Expr cdf(const Expr& x) const { return atan2(x, scale) / right_angle; }
  Expr survival_function(const Expr& x) const { return atan2(scale, x) / right_angle; }
  Expr quantile(const Level& at) const {
    const Expr is_low = at.p < 0.5, t = tan(right_angle * where(is_low, at.p, at.q));
    return where(is_low, scale * t, scale / t);
  }
  static Expr mean() { return infinity; }
  static Expr mode() { return 0.0; }
  static Expr variance() { return infinity; }
  Expr entropy() const { return whole().entropy() - ln2; }
  Expr kl_divergence(const HalfCauchyLaw& q) const { return whole().kl_divergence(q.whole()); }

 private:
  static constexpr double right_angle = pi / 2;
  CauchyLaw whole() const { return {0.0, scale}; }
};
using HalfCauchy = Family<HalfCauchyLaw>;

}  // namespace variate
