#pragma once
// What is left of a logarithm once its linear part is taken away.

#include "variate/ops/math/dual.h"
#include "variate/ops/math/fitted_gamma.h"

namespace variate::math {

template <class T>
[[gnu::noinline]] T log_difference(T x, T y) {
  return log(x) - log(y);
}

/// log(x / y), with full relative accuracy near x = y and where the quotient would overflow.
template <class T>
T log_ratio(T x, T y) {
  const T excess = abs(x - y) / select(x < y, x, y);
  const T result = copysign(log1p(excess), x - y);
  const auto ordinary = excess >= T(0) && excess < T(infinity);
  return all(ordinary) ? result : select(ordinary, result, log_difference(x, y));
}
template <class S>
Dual<S> log_ratio(Dual<S> x, Dual<S> y) {
  return {log_ratio(x.value, y.value), x.slope / x.value - y.slope / y.value};
}

/// The size of v = (x - m) / (x + m) up to which `atanh_excess` holds: x and m are within a factor of 2.
inline constexpr double atanh_excess_limit = 1.0 / 3;

/// atanh(v) - v. Since log(x / m) = 2 atanh(v), this is the part of the logarithm that does not cancel.
template <class S>
VARIATE_INLINE S atanh_excess(S v) {
  return v * v * v * polynomial(v * v, fitted::atanh_excess);
}

/// x log(x / m) - gap, where gap is x - m, which the caller may know better than their difference.
template <class S>
[[gnu::noinline]] S deviance(S x, S m, S gap) {
  using T = Plain<S>;
  const S v = gap / (x + m);
  const S series = fma(gap, v, T(2) * x * atanh_excess(v));
  const auto close = abs(plain(v)) <= T(atanh_excess_limit);
  if (all(close)) return series;
  const S direct = select(plain(x) == T(0), S(0), x * log_ratio(x, m)) - gap;
  return select(close, series, select(plain(x + m) == T(infinity), S(abs(plain(gap))), direct));
}

/// x log(x / m) + m - x.
template <class S>
S deviance(S x, S m) {
  return deviance(x, m, x - m);
}

/// log(1 + x) - x.
template <class T>
T log1pmx(T x) {
  return -deviance(T(1), T(1) + x, -x);
}

/// e^u - 1 - u for |u| <= 2.25.
template <class T>
VARIATE_INLINE T small_expm1mx(T u) {
  return u * u * polynomial(u, fitted::exp_excess);
}

}  // namespace variate::math
