// t stands for the logits. 1 - x has the same law with -t, so each formula can be seen from the end where the
// density peaks, and no exponential overflows.

#include "variate/distributions/families/continuous_bernoulli.h"

#include "variate/distributions/stable_forms.h"

namespace variate {
namespace {

/// The slope of the log density away from its peak: -|t|, but with a slope of its own at 0.
Expr fall(const Expr& t) { return where(t > 0, -t, t); }

/// The integral of e^(fall x) from 0 to 1, which is 1 over the peak's density.
Expr area(const Expr& t) { return expm1_over(fall(t), 1.0); }

/// The mass within this distance of the peak.
Expr share(const Expr& t, const Expr& length) { return expm1_over(fall(t), length) / area(t); }

/// How much less log mass a piece has at 0 than at the peak, if it ends `far` from 1.
Expr lag(const Expr& t, const Expr& far) { return where(t > 0, t * far, 0); }

/// The log mass from 0 to `near`, where `far` is 1 - near.
Expr log_below(const Expr& t, const Expr& near, const Expr& far) {
  const Expr above = share(-t, far) * exp(-lag(-t, near));
  return where(above < 0.5, log1p(-above), log(share(t, near)) - lag(t, far));
}

/// Beyond this |t| the moments' closed forms do not cancel.
constexpr double fraction_reach = 2;

/// (mean - 1/2) / t, by Lambert's continued fraction.
Expr mean_shift_ratio(const Expr& t) {
  Expr denominator = 42.0;
  for (int n = 38; n >= 6; n -= 4) denominator = n + square(t) / denominator;
  return 0.5 / denominator;
}

Expr mean_of(const Expr& t) {
  return where(abs(t) < fraction_reach, 0.5 + t * mean_shift_ratio(t), -1 / expm1(-t) - 1 / t);
}

/// -E log q(x), where x has the logits t and q has the logits s.
Expr cross_entropy_of(const Expr& t, const Expr& s) {
  return log(area(s)) - fall(s) * mean_of(where(s > 0, -t, t));
}

}  // namespace

Expr ContinuousBernoulliLaw::log_prob(const Expr& x) const {
  return logits * (x - where(logits > 0, 1.0, 0.0)) - log(area(logits));
}

Expr ContinuousBernoulliLaw::log_cdf(const Expr& x) const { return log_below(logits, x, 1 - x); }

Expr ContinuousBernoulliLaw::log_survival_function(const Expr& x) const {
  return log_below(-logits, 1 - x, x);
}

// log(q + p e^t) / t, measured from the nearer end.
Expr ContinuousBernoulliLaw::quantile(const Level& at) const {
  const Expr is_low = at.log_p - at.log_q < -logits / 2, t = where(is_low, logits, -logits);
  const Expr p = where(is_low, at.p, at.q);
  const Expr log_p = where(is_low, at.log_p, at.log_q), log_q = where(is_low, at.log_q, at.log_p);
  const Expr depth =
      where(abs(p * expm1(t)) < 0.5, log1p_over(t, p * expm1_over(t, 1.0)), logaddexp(log_q, log_p + t) / t);
  return where(is_low, depth, 1 - depth);
}

Expr ContinuousBernoulliLaw::mean() const { return mean_of(logits); }

Expr ContinuousBernoulliLaw::variance() const {
  const Expr &t = logits, ratio = mean_shift_ratio(t);
  return where(abs(t) < fraction_reach, 0.25 - 2 * ratio - square(t * ratio),
               square(1 / t) - exp(fall(t)) / square(expm1(fall(t))));
}

Expr ContinuousBernoulliLaw::entropy() const { return cross_entropy_of(logits, logits); }

Expr ContinuousBernoulliLaw::kl_divergence(const ContinuousBernoulliLaw& q) const {
  return cross_entropy_of(logits, q.logits) - entropy();
}

}  // namespace variate
