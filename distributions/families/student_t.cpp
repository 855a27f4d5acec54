// df / (df + z²) is Beta(df / 2, 1/2), which gives the mass of the two tails together.

#include "variate/distributions/families/student_t.h"

#include <cmath>

#include "variate/core/primitives.h"
#include "variate/distributions/stable_forms.h"
#include "variate/distributions/standard_gamma.h"
#include "variate/ops/gamma.h"
#include "variate/ops/incomplete.h"

namespace variate {
namespace {

/// At a small df many draws overflow, so each carries a note of the logarithm of its distance from loc.
constexpr auto at_log_distance = "at_log_distance";

}  // namespace

// lgamma((df + 1) / 2) - lgamma(df / 2) - log(π df) / 2, less the terms that cancel.
Expr StudentTLaw::log_peak() const {
  return stirling_remainder((df + 1) / 2) - stirling_remainder(df / 2) + df / 2 * log1pmx(1 / df) -
         log_sqrt_two_pi;
}

// There the density is constant to the last digit. A formula in z² would have no slope at 0.
Expr StudentTLaw::is_on_peak(const Expr& z) const { return square(z) * (1 + 1 / df) < unit_step(z.dtype()); }

Expr StudentTLaw::log_prob(const Expr& x) const {
  const Expr unit = scale * sqrt(df), z = (x - loc) / unit;
  Expr fall = log1p_square(z);
  if (const Exprs noted = sources_of(x, at_log_distance); !noted.empty()) {
    const Expr log_distance = where(isfinite(x), log(abs(x - loc)), with_type_of(noted[0], x.type()));
    fall = where(abs(z) == infinity, softplus(2 * (log_distance - log(unit))), fall);
  }
  return (log_peak() - log(scale)) - (df + 1) / 2 * fall;
}

Expr StudentTLaw::log_below(const Expr& z) const {
  // Beyond this distance z² could overflow, and the tail is a pure power.
  const double far = std::pow(largest_finite(z.dtype()), 0.4);
  const Expr near = minimum(abs(z), far), excess = maximum(abs(z) / far, 1);
  const Expr log_beyond = log_betainc(df / 2, 0.5, df, square(near)) - df * log(excess) - ln2;
  return where(is_on_peak(z), log(0.5 + z * exp(log_peak())), where(z < 0, log_beyond, log1mexp(log_beyond)));
}

Expr StudentTLaw::quantile(const Level& at) const {
  const Expr is_low = at.log_p < at.log_q, log_both_tails = where(is_low, at.log_p, at.log_q) + ln2;
  const Expr distance = exp((log(df) - log_betainc_inverse_logit(df / 2, 0.5, log_both_tails)) / 2);
  const Expr on_peak = (at.p - 0.5) * exp(-log_peak());
  return loc + scale * where(is_on_peak(on_peak), on_peak, where(is_low, -distance, distance));
}

Expr StudentTLaw::rsample(Noise& noise) const {
  const Expr z = noise.normal();
  const Expr unit = scale * sqrt(df / 2), log_stretch = -0.5 * log_gamma_rsample(noise, df / 2);
  return image_of(loc + unit * (z * exp(log_stretch)), at_log_distance, {log(unit * abs(z)) + log_stretch});
}

Expr StudentTLaw::entropy() const {
  // ψ((df + 1) / 2) - ψ(df / 2), in a form whose slope too keeps its digits at a large df.
  const Expr rise = digamma_minus_log((df + 1) / 2) - digamma_minus_log(df / 2) + log1p(1 / df);
  return (df + 1) / 2 * rise - log_peak() + log(scale);
}

}  // namespace variate
