#pragma once

#include <cmath>

#include "variate/distributions/families/normal.h"

namespace variate {

struct HalfNormalLaw {
  Expr scale;
  static constexpr auto name = "HalfNormal";
  static constexpr auto support = nonnegative;
  static constexpr std::array params{Param{"scale", &HalfNormalLaw::scale, positive}};

  Expr log_prob(const Expr& x) const { return -0.5 * square(z(x)) - (log(scale) + (log_sqrt_two_pi - ln2)); }
  Expr cdf(const Expr& x) const { return erf(math::sqrt_half * z(x)); }
  Expr survival_function(const Expr& x) const { return 2 * ndtr(-z(x)); }
  Expr log_survival_function(const Expr& x) const {
    return where(z(x) < 1, log1p(-cdf(x)), log_ndtr(-z(x)) + ln2);
  }
  Expr quantile(const Level& at) const {
    return scale * where(at.p < 0.5, math::sqrt2 * erfinv(at.p), -ndtri_exp(at.log_q - ln2));
  }
  Expr rsample(Noise& noise) const { return scale * abs(noise.normal()); }
  Expr mean() const { return math::sqrt2 / math::sqrt_pi * scale; }
  static Expr mode() { return 0.0; }
  Expr stddev() const { return std::sqrt(1 - 2 / pi) * scale; }
  Expr entropy() const { return whole().entropy() - ln2; }
  Expr kl_divergence(const HalfNormalLaw& q) const { return whole().kl_divergence(q.whole()); }

 private:
  NormalLaw whole() const { return {0.0, scale}; }
  Expr z(const Expr& x) const { return x / scale; }
};
using HalfNormal = Family<HalfNormalLaw>;

}  // namespace variate
