#pragma once

#include "variate/ops/math/gamma.h"

namespace variate::math {

/// Past this order n! overflows.
inline constexpr int largest_polygamma_order = 170;

/// n! times the sum of (x + k)^-(n + 1) over k >= 0, for x > 0: direct terms, then Euler and Maclaurin's
/// tail.
template <class T>
[[gnu::noinline]] T scaled_hurwitz_zeta(T x, T n) {
  constexpr int direct_terms = 16;
  const T s = n + T(1), z = x + T(direct_terms);
  T tail = z / n + T(0.5), factor = s / z;
  for (int j = 0; j < 8; ++j) {
    tail = fma(factor, T(stirling_series.wide[j]), tail);
    factor = factor * (s + T(2 * j + 1)) * (s + T(2 * j + 2)) / (z * z * T((2 * j + 1) * (2 * j + 2)));
  }
  // The terms are in units of the first. A product would magnify its factor's rounding at a high order.
  const auto term = [&](int k) { return exp(-s * log1p(T(k) / x)); };
  const auto is_low = n == T(2) || n == T(3);
  T sum = term(direct_terms) * tail;
  for (int k = direct_terms - 1; k > 0; --k) {
    const T r = x / (x + T(k)), product = r * r * select(n == T(2), r, r * r);
    sum += all(is_low) ? product : select(is_low, product, term(k));
  }
  T result = (sum + T(1)) / x;
  for (int k = 1; k <= largest_polygamma_order && any(n >= T(k)); ++k) {
    result = select(n >= T(k), result * ((s - T(k)) / x), result);
  }
  return select(x == T(infinity), T(0), result);
}

/// The nth derivative of digamma, in float64.
template <class T>
[[gnu::noinline]] T polygamma(T x, T n) {
  const T sign = select(floor(T(0.5) * n) == T(0.5) * n, T(-1), T(1));
  const auto negative = x < T(0);
  T sum = scaled_hurwitz_zeta(select(negative, x - floor(x), x), n);
  if (any(negative)) {
    // The terms with x + k < 0 are those of the series from ceil(x) - x, less those from 1 - x.
    const T below = scaled_hurwitz_zeta(ceil(x) - x, n) - scaled_hurwitz_zeta(T(1) - x, n);
    sum = select(negative, fma(sign, below, sum), sum);
  }
  const auto valid = n == floor(n) && n > T(0) && n <= T(largest_polygamma_order);
  const T result = select(valid, sign * sum, T(not_a_number));
  return any(n == T(0)) ? select(n == T(0), digamma(x), result) : result;
}

}  // namespace variate::math
