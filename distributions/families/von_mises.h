#pragma once

#include "variate/distributions/family.h"
#include "variate/distributions/standard_gamma.h"
#include "variate/ops/bessel.h"

namespace variate {

/// Angles in radians. Draws lie from -π to π, but `log_prob` is periodic and takes any angle. The mean and
/// the variance are the circular ones: the mean direction, and 1 - E cos(x - loc).
struct VonMisesLaw {
  Expr loc, concentration;
  static constexpr auto name = "VonMises";
  static constexpr std::array params{Param{"loc", &VonMisesLaw::loc, real},
                                     Param{"concentration", &VonMisesLaw::concentration, nonnegative}};
  static Support support() { return between(-pi, pi); }
  static constexpr bool masks_itself = true;

  Expr log_prob(const Expr& x) const {
    return where(abs(x) == infinity, -infinity, log_peak() - concentration * versine(x));
  }
  Expr rsample(Noise& noise) const {
    const Expr x = loc + with_draw_slope(noise.von_mises(concentration), concentration, von_mises_draw_slope);
    return x + 2 * pi * floor(0.5 - x / (2 * pi));
  }
  Expr mean() const { return loc; }
  Expr mode() const { return loc; }
  Expr variance() const { return von_mises_variance(concentration); }
  Expr entropy() const { return concentration * variance() - log_peak(); }
  Expr kl_divergence(const VonMisesLaw& q) const {
    return (log_peak() - q.log_peak()) + (q.concentration - concentration) * variance() +
           q.concentration * (1 - variance()) * versine(q.loc);
  }

 private:
  Expr log_peak() const { return -log(2 * pi * i0e(concentration)); }
  /// 1 - cos(x - loc), without the cancellation.
  Expr versine(const Expr& x) const { return 2 * square(sin(0.5 * (x - loc))); }
};
using VonMises = Family<VonMisesLaw>;

}  // namespace variate
