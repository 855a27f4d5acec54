#pragma once
// The inverses of the incomplete gamma and beta functions, in float64. Each solves for the smaller tail.

#include "variate/ops/math/incomplete_beta.h"
#include "variate/ops/math/incomplete_gamma.h"
#include "variate/ops/math/normal_quantile.h"

namespace variate::math {

/// A tail's log mass at some v, with its derivative and that of the log density.
template <class T>
struct TailProbe {
  T log_mass, hazard, density_slope;
};

/// The v in [low, high] at which a concave, increasing log mass reaches the target.
///
/// Each step solves the curve A + B e^(c v) that matches two derivatives. That converges as fast as Halley's
/// method, and is exact for both kinds of far tail. By concavity Newton's point never passes the root, so it
/// raises `low`, and stands in for any step that leaves the bracket.
template <class T, class F>
VARIATE_INLINE T solve_tail(T target, T v, T low, T high, Mask<T> active, F probe) {
  constexpr int most_steps = 50;
  for (int i = 0; i < most_steps && any(active); ++i) {
    const TailProbe<T> at = probe(v);
    const T newton = (target - at.log_mass) / at.hazard, c = at.density_slope - at.hazard;
    const T bend = max(c * newton, T(-0.9));
    const T step = select(bend == T(0), newton, newton * (log1p(bend) / bend));
    low = select(v + newton > low, v + newton, low);
    high = select(at.log_mass > target, v, high);
    // The error is of third order in the step.
    const auto last = abs(newton) * (T(1) + abs(c)) < T(1e-5);
    const T next = select(last || (v + step >= low && v + step < high), v + step, low);
    const auto moves = next != v;
    v = select(active, next, v);
    active = active && !last && moves;
  }
  return v;
}

/// Above the quantile of Gamma(a, 1) whose upper tail is e^-depth, by Chernoff's bound.
template <class T>
T gamma_quantile_bound(T a, T depth) {
  return a + sqrt(T(2) * a) * sqrt(depth) + depth;
}

/// Wilson and Hilferty's quantile of Gamma(a, 1) at the Normal score z, or 0 where their cube is negative.
template <class T>
T rough_gamma_quantile(T a, T z) {
  const T root = max(T(1) - T(1.0 / 9) / a + z / (T(3) * sqrt(a)), T(0));
  return min(a * root * root * root, gamma_quantile_bound(a, T(0.5) * z * z));
}

/// The x at which log P(a, x), or log Q(a, x) where `upper`, is log_level.
template <class T>
[[gnu::noinline]] T gamma_tail_inverse(T a, T log_level, Mask<T> upper) {
  const T log_rest = log1mexp(log_level), target = min(log_level, log_rest);
  const T log_p = select(upper, log_rest, log_level), log_q = select(upper, log_level, log_rest);
  const auto from_above = log_q < log_p;
  // P <= x^a / Gamma(a + 1), with equality as x goes to 0.
  const T log_least = (log_p + lgamma1p(a)) / a, least = exp(log_least);
  const auto valid = a > T(0) && a < T(infinity) && log_level <= T(0);
  const auto active = valid && log_least > T(-40) && log_q > T(-infinity);

  // x is unit e^(direction v): the unit keeps v small, and the direction makes the tail grow with v.
  const T unit = max(a, T(1)), direction = select(from_above, T(-1), T(1));
  const auto position = [&](T x) { return direction * log(x / unit); };
  const T guess = max(least, rough_gamma_quantile(a, direction * ndtri_exp(target)));
  const T one_end = position(least), other_end = position(gamma_quantile_bound(a, -log_q));
  const T v = solve_tail(
      target, position(guess), min(one_end, other_end), max(one_end, other_end), active, [&](T at) {
        const T x = select(active, unit * exp(direction * at), T(0));
        const Tail<T> tail = gamma_tail(a, x);
        return TailProbe<T>{log_mass(tail, from_above), hazard(tail, from_above, T(1)), direction * (a - x)};
      });
  const T end = select(log_q == T(-infinity), T(infinity), least);
  return select(active, unit * exp(direction * v), select(valid, end, T(not_a_number)));
}

/// Below the logit of the quantile of Beta(a, b), since I <= e^(a t) / (a B), with equality as t falls.
template <class T>
[[gnu::noinline]] T beta_logit_bound(T a, T b, T log_p) {
  return (log_p + lgamma1p(a) - lgamma_rise(b, a)) / a;
}

/// logit x at which log I_x(a, b) = log_p, for log_p <= log_q = log(1 - p).
template <class T>
VARIATE_INLINE T lower_beta_logit(T a, T b, T log_p, T log_q) {
  const T low = beta_logit_bound(a, b, log_p), high = -beta_logit_bound(b, a, log_q);
  const auto valid = min(a, b) > T(0) && a + b < T(infinity) && log_p <= T(0);
  const auto at_low = low<T(-exponential_tail_start), at_high = high> T(exponential_tail_start);
  const auto active = valid && !at_low && !at_high;

  // The odds are a ratio of two gamma variables, which share the Normal score by their variances.
  const T z = ndtri_exp(log_p) / sqrt(a + b);
  const T rough = log(rough_gamma_quantile(a, z * sqrt(b)) / rough_gamma_quantile(b, -z * sqrt(a)));
  const T guess = select(rough > low, min(rough, high), low);
  const Mask<T> upper(false);
  const T t = solve_tail(log_p, guess, low, high, active, [&](T at) {
    const T odds = select(active, exp(at), T(0));
    const Tail<T> tail = beta_tail(a, b, odds, T(1));
    return TailProbe<T>{log_mass(tail, upper), hazard(tail, upper, T(1)), (a - b * odds) / (T(1) + odds)};
  });
  return select(active, t, select(valid, select(at_low, low, high), T(not_a_number)));
}

/// logit x at which log I_x(a, b) = log_p.
template <class T>
[[gnu::noinline]] T beta_tail_inverse_logit(T a, T b, T log_p) {
  const T log_q = log1mexp(log_p);
  const auto upper = log_q < log_p;
  const T t =
      lower_beta_logit(select(upper, b, a), select(upper, a, b), min(log_p, log_q), max(log_p, log_q));
  return select(upper, -t, t);
}

}  // namespace variate::math
