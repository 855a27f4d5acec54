#include "variate/distributions/families/mixture.h"

#include "variate/core/fail.h"
#include "variate/distributions/derivation.h"
#include "variate/distributions/families/discrete.h"
#include "variate/ops/statistics.h"
#include "variate/ops/views.h"

namespace variate {

void MixtureLaw::prepare() {
  if (mixture.name() != "Categorical")
    fail("mixture_distribution is {}, expected Categorical", mixture.name());
  const bool has_logits = mixture.parameter("logits").is_set();
  const Expr given =
      mixture.binding().checked(mixture.parameter(has_logits ? "logits" : "probs").tensor(), 1);
  const Shape batch = components.batch_shape();
  if (batch.empty() || !may_equal(batch.back(), given.shape().back())) {
    fail("the components' batch shape is {}, expected it to end in the number of weights, {}", batch,
         given.shape().back());
  }
  if (has_logits) log_weights_ = log_softmax(given);
  weights_ = has_logits ? softmax(given) : ClassWeights::of(given, {}).probs();
}

Expr MixtureLaw::like() const {
  return sum(widened(components.like(), per_event(weights_, components.event_rank())), axis());
}

Support MixtureLaw::support() const {
  const Support& each = components.support();
  Support hull(each.kind);
  hull.discrete = each.discrete;
  if (each.low.defined() && !hull.low.defined()) hull.low = min(widened(each.low, components.like()), axis());
  if (each.high.defined() && !hull.high.defined())
    hull.high = max(widened(each.high, components.like()), axis());
  return hull;
}

Expr MixtureLaw::average(const Expr& values, int event_rank) const {
  return sum(strong_multiply(per_event(weights_, event_rank), values), -1 - event_rank);
}

Expr MixtureLaw::log_average(const Expr& log_values) const {
  if (log_weights_.defined()) {
    // A density can be infinite at an end of its support, and a masked one must still drop out.
    const Support& each = components.support();
    const Expr is_masked = each.kind.has_low || each.kind.has_high ? log_weights_ == -infinity : Expr();
    return logsumexp(masked(is_masked, -infinity, log_values + log_weights_), -1);
  }
  // The weights stay factors, since a weight of 0 would lose its slope in a logarithm.
  const Expr largest = stop_gradient(max(log_values + log(weights_), -1));
  const Expr shift = where(isfinite(largest), largest, 0);
  return log(average(exp(log_values - per_event(shift, 1)))) + shift;
}

Expr MixtureLaw::log_mass(const Expr& log_masses, const Expr& rest) const {
  return where(average(rest) < 0.5, log1p(0 - average(rest)), log_average(log_masses));
}

Expr MixtureLaw::log_prob(const Expr& x) const {
  const Expr at = unsqueeze(x, axis()), each = components.log_prob(at);
  Expr total = log_average(each);
  if (!components.support().discrete) return total;
  // A mass of 0 has lost its slope in the logarithm. Only a gradient computes these masses.
  const Expr lost = average(where(each == -infinity, components.prob(at), 0));
  return total + same_value(full_like(total, 0), log1p(strong_multiply(lost, exp(-total))));
}

Expr MixtureLaw::tail(Method which, const Expr& x) const {
  // The larger tail comes from the smaller, so that the weights' rounding cannot take it past 1.
  const Expr near = components.tail(which, per_event(x, 1)),
             far = components.tail(opposite_tail(which), per_event(x, 1));
  if (is_logarithm(which)) return log_mass(near, exp(far));
  return where(average(near) < 0.5, average(near), 1 - average(far));
}

// Between two components the mixture's own tails are both large, and would cancel.
Expr MixtureLaw::log_prob_between(const Expr& low, const Expr& high) const {
  const Expr each = components.log_prob_between(per_event(low, 1), per_event(high, 1));
  return log_mass(each, -expm1(each));
}

Support MixtureLaw::quantile_range(const Level& at) const {
  Support whole = support();
  if (whole.discrete || !components.has(Method::quantile)) return whole;
  // The quantile lies among the components' own. The margin lets Newton's steps reach one that dominates.
  const Expr each = components.quantile_at(
      {per_event(at.p, 1), per_event(at.q, 1), per_event(at.log_p, 1), per_event(at.log_q, 1)});
  const Expr low = min(each, -1), high = max(each, -1), margin = (high - low) / 16;
  // Infinite quantiles make the margin NaN.
  const auto unless_nan = [&](const Expr& end, const Expr& otherwise) {
    return where(isnan(end), otherwise, end);
  };
  return between(unless_nan(maximum(low - margin, whole.lowest()), whole.lowest()),
                 unless_nan(minimum(high + margin, whole.highest()), whole.highest()));
}

Expr MixtureLaw::sample(Noise& noise) const {
  const Expr like = noise.like();
  const int rank = components.event_rank();
  noise.set_like(sum_event(like, rank));
  const Expr picked = mixture.sample_with(noise);
  noise.set_like(widened(unsqueeze(like, axis()), components.like()));
  const Expr draws = components.sample_with(noise);
  return mixture.binding().checked(
      as_real(squeeze(take_along_axis(draws, per_event(picked, rank + 1), axis()), axis())), rank);
}

Expr MixtureLaw::offsets() const {
  // Where the mean is infinite, so is a component's variance.
  const Expr centre = unsqueeze(mean(), axis());
  return where(isfinite(centre), components.mean() - centre, 0);
}

}  // namespace variate
