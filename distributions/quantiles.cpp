// Quantiles of families that have only tails, and the gradients of draws that no formula moves.

#include <cmath>

#include "variate/distributions/derivation.h"
#include "variate/distributions/root_finding.h"
#include "variate/ops/normal.h"

namespace variate {
namespace {

using State = Distribution::State;

/// log(cdf / survival_function), less `target`. It keeps the digits of both tails, and is nearly straight.
Curve log_odds(const State& d, const Expr& target) {
  return [unchecked = d.unchecked(), target](const Expr& x) -> Tangent {
    const Expr below = unchecked->tail(Method::log_cdf, x),
               above = unchecked->tail(Method::log_survival_function, x);
    return {below - above - target, exp(unchecked->log_prob(x) - below - above)};
  };
}

Expr first_guess(const State& d, const Level& level) {
  if (d.family.quantile_guess != nullptr) return d.family.quantile_guess(d.law, level);
  if (d.owns(Method::quantile)) return d.family.quantile(d.law, level.p);
  if (!d.has(Method::mean) || !d.has(Method::stddev)) return 1.0;
  const Expr z = where(level.p < 0.5, ndtri_exp(level.log_p), -ndtri_exp(level.log_q));
  return d.statistic(Method::mean) + d.statistic(Method::stddev) * z;
}

Support range_of(const State& d, const Level& level) {
  return d.family.quantile_range != nullptr ? d.family.quantile_range(d.law, level) : d.support;
}

Search search_for(const State& d, const Level& level) {
  const Expr guess = full_like(broadcast_like(level.p, d.like), first_guess(d, level));
  const Support range = range_of(d, level);
  return {range.lowest(), range.highest(), guess};
}

/// `inside`, but the ends of the support at the levels 0 and 1, and NaN at a level that is no probability.
Expr with_ends(const Support& range, const Level& level, const Expr& inside) {
  const Expr x = where(level.log_p == -infinity, range.lowest(),
                       where(level.log_q == -infinity, range.highest(), inside));
  return where(level.log_p <= 0 && level.log_q <= 0, x, not_a_number);
}

/// Levels that `with_ends` settles would only keep a search going.
Expr is_settled(const Level& level) { return !isfinite(level.log_p - level.log_q); }

Expr search_continuous(const State& d, const Level& level) {
  const Expr target = where(is_settled(level), 0, level.log_p - level.log_q);
  const Curve curve = log_odds(d, target);
  // The last Newton step squares an error of this size, which leaves room for the curvature.
  const Expr tolerance = std::pow(unit_step(target.dtype()), 0.7) * (1 + abs(target));
  return with_ends(d.support, level,
                   as_implicit_function(find_root(curve, search_for(d, level), tolerance), curve));
}

/// `is_short(d, k)` is where the level lies above k. It is false at NaN, so that a search always ends.
Expr search_discrete(const State& d, const Level& level,
                     const std::function<Expr(const State& d, const Expr& k)>& is_short) {
  const std::shared_ptr<const State> unchecked = d.unchecked();
  const Expr settled = is_settled(level);
  const auto reached = [&](const Expr& k) { return settled || !is_short(*unchecked, k); };
  Expr k = with_ends(range_of(d, level), level, find_first(reached, search_for(d, level)));
  if (!is_made_of_others(d.family)) return k;
  // A family made of others has the last word outside the loop. Its parts' constants are folded only there,
  // which can move a tie by a unit step, and their unchecked parameters show only as a NaN.
  const Expr is_past = !settled && k > d.support.lowest() && !is_short(d, k - 1);
  return where(isnan(d.tail(Method::cdf, k)), not_a_number, where(is_past, k - 1, k));
}

Expr bare_quantile(const State& d, const Expr& p) {
  if (d.owns(Method::quantile)) {
    return d.family.quantile != nullptr ? d.family.quantile(d.law, p)
                                        : d.family.quantile_at(d.law, Level::of(p));
  }
  if (const State* other = d.lender(Method::quantile)) return bare_quantile(*other, p);
  if (!d.support.discrete) return search_continuous(d, Level::of(p));
  // Comparing with the cdf itself makes quantile(cdf(k)) exactly k.
  return search_discrete(d, Level::of(p), [&](const State& unchecked, const Expr& k) {
    return unchecked.tail(Method::cdf, k) < p;
  });
}

}  // namespace

Expr State::quantile(const Expr& p) const {
  if (support.discrete || !has(Method::prob)) return bare_quantile(*this, p);
  // A formula in log p loses its slope at an end of the support, where that is 1 / density.
  const Expr held = stop_gradient(p);
  Expr inside = p, change;
  for (const bool is_low : {true, false}) {
    const Expr end = support.closed_end(is_low);
    if (!end.defined()) continue;
    const Expr is_end = p == (is_low ? 0 : 1);
    inside = where(is_end, held, inside);
    change = where(is_end, strong_divide(p - held, stop_gradient(prob(end))),
                   change.defined() ? change : Expr(0.0));
  }
  if (!change.defined()) return bare_quantile(*this, p);
  const Expr x = bare_quantile(*this, same_value(held, inside)), moving = x + change;
  return same_value(stop_gradient(widened(x, moving)), moving);
}

Expr State::quantile_at(const Level& level) const {
  if (owns(Method::quantile)) {
    if (family.quantile_at != nullptr) return family.quantile_at(law, level);
    // A formula in p alone cannot reach the far upper tail, but it starts a search well.
    if (!has(Method::cdf) || !has(Method::log_prob)) return family.quantile(law, level.p);
  } else if (const State* other = lender(Method::quantile)) {
    return other->quantile_at(level);
  }
  if (!support.discrete) return search_continuous(*this, level);
  return search_discrete(*this, level, [&](const State& d, const Expr& k) {
    const Expr by_cdf = d.tail(Method::log_cdf, k) < level.log_p;
    return where(level.p < 0.5, by_cdf, level.log_q < d.tail(Method::log_survival_function, k));
  });
}

Expr State::with_implicit_gradient(const Expr& x) const {
  return as_implicit_function(x, log_odds(*this, 0));
}

}  // namespace variate
