#pragma once
// The inverses of erf, ndtr and log_ndtr. They use the variable of Giles, "Approximating the erfinv function"
// (2011), in which 99.9% of uniform arguments take the same branch.

#include "variate/ops/math/normal.h"

namespace variate::math {

/// The x > 0 whose upper tail has the probability e^-depth, for depth > 7.6.
template <class T>
T normal_tail_quantile(T depth) {
  const T t = sqrt(depth), d = t - T(2.75);
  const T x =
      t + polynomial(d, fitted::tail_quantile_numerator) / polynomial(d, fitted::tail_quantile_denominator);
  const auto beyond_fit = depth > T(by_precision<T>(105, 747));
  if (!any(beyond_fit)) return x;
  // Solves x^2 / 2 = depth + log(erfcx(x / sqrt(2)) / 2). Each round divides the error by x^2.
  T scaled = t;
  for (int round = 0; round < (is_single<T> ? 3 : 5); ++round) {
    scaled = sqrt(depth + log(T(0.5) * positive_erfcx(scaled)));
  }
  return select(beyond_fit, T(sqrt2) * select(isfinite(t), scaled, t), x);
}

/// ndtri(p), given centred = 2 p - 1 and w = -log(4 p (1 - p)).
template <class T>
VARIATE_INLINE T normal_quantile(T centred, T w) {
  const T growth =
      polynomial(w, fitted::central_quantile_numerator) / polynomial(w, fitted::central_quantile_denominator);
  const T central = centred * fma(w, growth, T(sqrt_two_pi / 2));
  const auto in_tail = w > T(6.25);
  if (!any(in_tail)) return central;
  const T depth = w + log(fma(T(2), abs(centred), T(2)));
  return select(in_tail, copysign(normal_tail_quantile(depth), centred), central);
}

template <class T>
VARIATE_INLINE T erfinv(T x) {
  return T(sqrt_half) * normal_quantile(x, -log((T(1) - x) * (T(1) + x)));
}

/// The standard Normal's quantile.
template <class T>
VARIATE_INLINE T ndtri(T p) {
  return normal_quantile(fma(T(2), p, T(-1)), -log(T(4) * p * (T(1) - p)));
}

/// ndtri(e^y), also where e^y underflows or rounds to 1.
template <class T>
VARIATE_INLINE T ndtri_exp(T y) {
  // The result passes through 0 at y = -ln 2, so the part of ln 2 that rounding drops matters.
  const T log_twice = (y + T(ln2)) + T(by_precision<T>(-0x1.05c610p-29, 0x1.abc9e3b39803fp-56));
  return normal_quantile(expm1(log_twice), -y - log(T(-4) * expm1(y)));
}

}  // namespace variate::math
