#pragma once
// The gamma distribution's density and divergences, arranged so that the terms that grow with the shape
// cancel on paper.

#include "variate/ops/math/gamma.h"

namespace variate::math {

/// The part of `log_gamma_density` that depends on the shape alone: lgamma(a), less (a - 1) log a - a once
/// the shape is large.
template <class T>
T gamma_density_offset(T a) {
  const auto small = a < T(stirling_start);
  if (all(small)) return positive_lgamma(a);
  const T large = fma(T(0.5), log(a), T(log_sqrt_two_pi) + stirling_by_series(T(1) / a));
  return any(small) ? select(small, positive_lgamma(a), large) : large;
}

/// (a - 1) log(x / a) + a - x.
template <class T>
VARIATE_INLINE T centred_gamma_exponent(T a, T x, T log_x) {
  const T gap = a - x, v = gap / (a + x);
  const T series = fma(T(2) - gap, v, T(2) * (T(1) - a) * atanh_excess(v));
  const auto close = abs(v) <= T(atanh_excess_limit);
  if (all(close)) return series;
  const T ratio = x / a;
  const auto underflows = ratio < T(smallest_normal<T>);
  const T logarithm = log(select(underflows, a, ratio));
  return select(close, series, fma(a - T(1), select(underflows, log_x - logarithm, logarithm), gap));
}

/// (a - 1) log x - x - lgamma(a), given gamma_density_offset(a).
template <class T>
T log_gamma_density(T a, T x, T log_x, T offset) {
  const auto small = a < T(stirling_start);
  T exponent = select(a == T(1), T(0), (a - T(1)) * log_x) - x;
  if (!all(small)) exponent = select(small, exponent, centred_gamma_exponent(a, x, log_x));
  return select(x == T(infinity), T(-infinity), exponent - offset);
}

/// lgamma(c) - lgamma(a) - (c - a) digamma(a), by Stirling's form at a + 1 and c + 1.
template <class T>
T lgamma_divergence(T a, T c) {
  const T gap = c - a, s = T(1) / (a + T(1)), t = T(1) / (c + T(1));
  // The shifted quotient comes from the gap, since a + 1 and c + 1 are rounded.
  const T shifted_log = copysign(log1p(abs(gap) * select(a < c, s, t)), gap);
  const T slope = T(1) - T(1) / a - fma(T(0.5), s, -stirling_slope_at_reciprocal(s));
  const T remainders = stirling_at_reciprocal(t) - stirling_at_reciprocal(s);
  return fma(c + T(0.5), shifted_log, -gap * slope) + (remainders - log_ratio(c, a));
}

/// lgamma_divergence(a, c) - deviance(c, a), which does not grow with the shapes.
template <class T>
[[gnu::noinline]] T divergence_beyond_deviance(T a, T c) {
  const T remainders = stirling_remainder(c) - stirling_remainder(a) - (c - a) * stirling_slope(a);
  return deviance(a, c) / (a + a) + remainders;
}

/// The three deviances merge into two, each measured from the shape that would keep the mean.
template <class T>
[[gnu::noinline]] T extreme_beta_kl(T a, T b, T c, T d) {
  const T n = a + b, m = c + d;
  const T a_moved = a * (m / n), b_moved = b * (m / n);
  const T gap = select(a < b, c - a_moved, b_moved - d);
  const T rest =
      divergence_beyond_deviance(a, c) + divergence_beyond_deviance(b, d) - divergence_beyond_deviance(n, m);
  return deviance(c, a_moved, gap) + deviance(d, b_moved, -gap) + rest;
}

/// lgamma_divergence(a, c) is rest - log(quotient), so that several of them can share one logarithm.
template <class T>
struct SplitDivergence {
  T rest, quotient;
};

/// For moderate shapes: eight steps of the recurrence reach Stirling's series, with no branch. Their product
/// x (x + 1) ... (x + 7) is a quartic in x (x + 7).
template <class T>
VARIATE_INLINE SplitDivergence<T> split_divergence(T a, T c) {
  constexpr double quartic[] = {720, 252, 28, 1}, quartic_slope[] = {720, 504, 84, 4};
  const T p = a * (a + T(7)), q = c * (c + T(7)), product = p * polynomial(p, quartic);
  const T gap = c - a, s = T(1) / (a + T(8)), t = T(1) / (c + T(8));
  const T steps = fma(T(2), a, T(7)) * polynomial(p, quartic_slope) / product;
  const T slope = fma(T(-0.5), s, T(1)) + (stirling_slope_by_series(s) - steps);
  const T remainders = stirling_by_series(t) - stirling_by_series(s);
  return {fma(c + T(7.5), log1p(gap * s), fma(-gap, slope, remainders)),
          q * polynomial(q, quartic) / product};
}

/// KL(Beta(a, b) || Beta(c, d)).
template <class T>
T beta_kl(T a, T b, T c, T d) {
  const T n = a + b, m = c + d;
  const SplitDivergence<T> first = split_divergence(a, c), second = split_divergence(b, d);
  const SplitDivergence<T> sum = split_divergence(n, m);
  const T result = first.rest + second.rest - sum.rest - log(first.quotient / sum.quotient * second.quotient);
  const auto moderate = n + m < T(64) && a * b > T(1e-6) && c * d > T(1e-6);
  return all(moderate) ? result : select(moderate, result, extreme_beta_kl(a, b, c, d));
}

}  // namespace variate::math
