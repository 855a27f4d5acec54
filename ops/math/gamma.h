#pragma once
// The logarithm of the gamma function, its first two derivatives, its differences and the beta function.

#include "variate/ops/math/stirling.h"

namespace variate::math {

/// lgamma(1 + x) for 0 <= x <= 7, given x - 1 as well, so that both zeros are exact.
template <class T>
VARIATE_INLINE T lgamma_between_zeros(T x, T x_less_one) {
  // Adding 0 turns -0 into 0.
  return fma(x * x_less_one, rational(x, fitted::lgamma1p_numerator, fitted::lgamma1p_denominator), T(0));
}

template <class T>
VARIATE_INLINE T positive_lgamma(T x) {
  const auto low = x < T(1), high = x >= T(stirling_start);
  const T z = select(low, x, x - T(1)), middle = lgamma_between_zeros(z, z - T(1));
  if (!any(low || high)) return middle;
  const T log_x = log(x);
  const T far = fma(x - T(0.5), log_x - T(1), T(log_sqrt_two_pi - 0.5) + stirling_by_series(T(1) / x));
  return select(high, far, select(low, middle - log_x, middle));
}

/// pi times the distance from the nearest whole number, with its sign: the argument of the reflections.
template <class T>
VARIATE_INLINE T reflection_angle(T x) {
  const T fraction = x - ceil(x);
  return T(pi) * select(fraction < T(-0.5), fraction + T(1), fraction);
}

template <class T>
[[gnu::noinline]] T reflect_lgamma(T x, T of_negated) {
  const T result = -log(abs(sin(reflection_angle(x))) / T(pi)) - log(-x) - of_negated;
  return select(x == floor(x), T(infinity), result);
}

template <class T>
T lgamma(T x) {
  const T result = positive_lgamma(abs(x));
  const auto negative = x < T(0);
  return any(negative) ? select(negative, reflect_lgamma(x, result), result) : result;
}

/// lgamma(1 + x) for x >= -1.
template <class T>
[[gnu::noinline]] T lgamma1p(T x) {
  const auto negative = x<T(0), high = x> T(stirling_start - 1);
  T result = lgamma_between_zeros(select(negative, x + T(1), x), select(negative, x, x - T(1)));
  if (any(negative)) result = select(negative, result - log1p(x), result);
  return any(high) ? select(high, positive_lgamma(x + T(1)), result) : result;
}

/// Both terms have the sign of x - root, so the relative accuracy holds at the root too.
template <class T>
VARIATE_INLINE T positive_digamma(T x) {
  constexpr double root = 1.4616321449683622, root_rest = 9.549995429965697e-17;
  constexpr Scalar<T> rounded_root = static_cast<Scalar<T>>(root);
  const T offset = (x - T(rounded_root)) - T(root - rounded_root + root_rest), t = T(1) / (x + T(1));
  const T rest = offset / x * rational(t, fitted::digamma_numerator, fitted::digamma_denominator);
  return select(x == T(infinity), x, log1p(offset * T(1 / (root + 1))) + rest);
}

template <class T>
[[gnu::noinline]] T reflect_digamma(T x, T of_negated) {
  return select(x == floor(x), T(not_a_number), of_negated - T(1) / x - T(pi) / tan(reflection_angle(x)));
}

template <class T>
T digamma(T x) {
  const T result = positive_digamma(abs(x));
  const auto negative = x < T(0);
  return any(negative) ? select(negative, reflect_digamma(x, result), result) : result;
}

template <class T>
[[gnu::noinline]] T reflect_trigamma(T x, T of_complement) {
  const T pole = T(pi) / sin(reflection_angle(x));
  return select(x == floor(x), T(infinity), pole * pole - of_complement);
}

template <class T>
T trigamma(T x) {
  const T s = T(1) / x, t = T(1) / (abs(x) + T(1));
  const T shifted = fma(t, T(0.5) * t, t) + stirling_curvature_at_reciprocal(t), result = fma(s, s, shifted);
  const auto negative = x < T(0);
  return any(negative) ? select(negative, reflect_trigamma(x, shifted), result) : result;
}

template <class S>
Dual<S> lgamma1p(Dual<S> x) {
  return {lgamma1p(x.value), x.slope * digamma(x.value + Plain<S>(1))};
}
template <class S>
Dual<S> digamma(Dual<S> x) {
  return {digamma(x.value), x.slope * trigamma(x.value)};
}

/// lgamma(x + d) - lgamma(x) for x > 0 and d >= 0, in float64. Every term is proportional to d.
template <class S>
[[gnu::noinline]] S lgamma_rise(S x, S d) {
  using T = Plain<S>;
  constexpr int shift = 10;
  const auto low = plain(x) < T(shift);
  S recurrence(0);
  if (any(low)) {
    // The product of (x + k + d) / (x + k) for 0 < k < shift is 1 + excess / product.
    S product(1), excess(0);
    for (int k = 1; k < shift; ++k) {
      const S factor = x + T(k);
      excess = fma(excess, factor + d, product * d);
      product = product * factor;
    }
    recurrence = select(low, log1p(d / x) + log1p(excess / product), recurrence);
  }
  const S z = select(low, x + T(shift), x);
  return (z - T(0.5)) * log1p(d / z) + d * (log(z + d) - T(1)) + stirling_difference(z, d) - recurrence;
}

/// The Nth derivative in x of lgamma_rise.
template <int N, class S>
VARIATE_INLINE S lgamma_rise_derivative(S x, S d) {
  if constexpr (N == 0) {
    return lgamma_rise(x, d);
  } else {
    return lgamma_rise_derivative<N - 1>(variable(x), variable(d, false)).slope;
  }
}

/// f(x + d) - f(x) for x > 0 and x + d > 0, where f is the Nth derivative of lgamma, in float64.
template <int N, class T>
T gamma_difference(T x, T d) {
  const auto falls = d < T(0);
  const T start = select(falls, x + d, x), rise = lgamma_rise_derivative<N>(start, abs(d));
  return select(start > T(0), select(falls, -rise, rise), T(not_a_number));
}

/// Stirling's form, whose large terms all have one sign.
template <class T>
[[gnu::noinline]] T lbeta(T a, T b) {
  const T small = min(a, b), large = max(a, b), n = a + b;
  const T entropy = (small - T(0.5)) * log_ratio(n, small) + (large - T(0.5)) * log1p(small / large);
  const T remainders = stirling_remainder(a) + stirling_remainder(b) - stirling_remainder(n);
  const T result = (remainders + T(log_sqrt_two_pi)) - fma(T(0.5), log(n), entropy);
  return select(small == T(0), T(infinity),
                select(large == T(infinity) && small > T(0), T(-infinity), result));
}

}  // namespace variate::math
