#pragma once
// The Stirling remainder S(x) = lgamma(x) - ((x - 1/2) log x - x + log sqrt(2 pi)) and its derivatives, for
// x > 0. From 1 up each is one rational function, and one step of the recurrence gets there from below.

#include "variate/ops/math/deviance.h"

namespace variate::math {

/// Stirling's series is S(x) = c[0] / x + c[1] / x^3 + ..., with c[j] = B(2j + 2) / ((2j + 1)(2j + 2)).
inline constexpr Fit<3, 8> stirling_series{{1.0 / 12, -1.0 / 360, 1.0 / 1260},
                                           {1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188,
                                            -691.0 / 360360, 1.0 / 156, -3617.0 / 122400}};
/// Where that series is within an ulp of 1.
inline constexpr double stirling_start = 8;

/// S(1 / t) for 1 / t >= stirling_start.
template <class T>
VARIATE_INLINE T stirling_by_series(T t) {
  return t * polynomial(t * t, stirling_series);
}

/// S'(1 / t), likewise.
template <class T>
VARIATE_INLINE T stirling_slope_by_series(T t) {
  constexpr Fit<3, 8> series{
      {-1.0 / 12, 1.0 / 120, -1.0 / 252},
      {-1.0 / 12, 1.0 / 120, -1.0 / 252, 1.0 / 240, -1.0 / 132, 691.0 / 32760, -1.0 / 12, 3617.0 / 8160}};
  return t * t * polynomial(t * t, series);
}

template <class T, class P, class Q>
VARIATE_INLINE T rational(T x, const P& numerator, const Q& denominator) {
  return polynomial(x, numerator) / polynomial(x, denominator);
}

/// S(1 / t), S'(1 / t) and S''(1 / t) for t <= 1.
template <class T>
VARIATE_INLINE T stirling_at_reciprocal(T t) {
  return t * rational(t * t, fitted::stirling_numerator, fitted::stirling_denominator);
}
template <class T>
VARIATE_INLINE T stirling_slope_at_reciprocal(T t) {
  return t * t * rational(t * t, fitted::stirling_slope_numerator, fitted::stirling_slope_denominator);
}
template <class T>
VARIATE_INLINE T stirling_curvature_at_reciprocal(T t) {
  const T u = t * t;
  return t * u * rational(u, fitted::stirling_curvature_numerator, fitted::stirling_curvature_denominator);
}

template <class T>
[[gnu::noinline]] T stirling_remainder(T x) {
  const auto low = x < T(1);
  const T above = stirling_at_reciprocal(T(1) / select(low, x + T(1), x));
  if (!any(low)) return above;
  return select(low, above + fma(x + T(0.5), log_ratio(x + T(1), x), T(-1)), above);
}

/// S'(x) = digamma(x) - log x + 1 / (2 x).
template <class T>
[[gnu::noinline]] T stirling_slope(T x) {
  const auto low = x < T(1);
  const T t = T(1) / select(low, x + T(1), x), above = stirling_slope_at_reciprocal(t);
  if (!any(low)) return above;
  const T step = log_ratio(x + T(1), x) - T(0.5) * (t + T(1) / x);
  return select(x == T(0), T(-infinity), select(low, above + step, above));
}

/// S''(x) = trigamma(x) - 1 / x - 1 / (2 x^2).
template <class T>
T stirling_curvature(T x) {
  const T t = T(1) / (x + T(1)), step = t / x;
  return select(x < T(0), T(not_a_number), fma(T(0.5) * step, step, stirling_curvature_at_reciprocal(t)));
}

template <class S>
Dual<S> stirling_remainder(Dual<S> x) {
  return {stirling_remainder(x.value), x.slope * stirling_slope(x.value)};
}
template <class S>
Dual<S> stirling_slope(Dual<S> x) {
  return {stirling_slope(x.value), x.slope * stirling_curvature(x.value)};
}

/// S(x + d) - S(x) for arguments from stirling_start up, by a divided difference, so that nothing cancels.
template <class S>
S stirling_difference(S x, S d) {
  using T = Plain<S>;
  const S s = T(1) / x, t = T(1) / (x + d), ss = s * s, tt = t * t;
  S at_t(0), divided(0);
#pragma GCC unroll 8
  for (int j = 7; j >= 0; --j) {
    divided = fma(divided, ss, at_t);
    at_t = at_t * tt + T(stirling_series.wide[j]);
  }
  return -(d * s * t) * fma(s * (s + t), divided, at_t);
}

}  // namespace variate::math
