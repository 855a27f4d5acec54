#pragma once
// Compositions of exp and log, rearranged so that they neither overflow nor cancel.

#include "variate/ops/math/reduced.h"

namespace variate::math {

/// e^-|x|
template <class T>
VARIATE_INLINE T decay(T x) {
  return exp(-abs(x));
}

/// log(1 + x) for x from 0 to 1.
template <class T>
VARIATE_INLINE T unit_log1p(T x) {
  return log1p_by(fitted::unit_log1p, x);
}

/// 1 - tanh(x)^2
template <class T>
VARIATE_INLINE T sech2(T x) {
  const T small = decay(x + x);
  return T(4) * small / fma(small, small + T(2), T(1));
}

/// log(p / (1 - p)), which passes through 0 at p = 1/2.
template <class T>
VARIATE_INLINE T logit(T p) {
  const T centred = fma(T(2), p, T(-1));
  const T smaller = select(centred < T(0), p, T(1) - p);
  const T y = copysign(log1p(abs(centred) / abs(smaller)), centred);
  const auto ordinary = smaller >= T(smallest_normal<T>);
  if (all(ordinary)) return y;
  return select(ordinary, y, copysign(log(smaller), centred));
}

/// log(1 - e^x) for x <= 0, split as in Maechler, "Accurately computing log(1 - exp(-|a|))" (2012).
template <class T>
VARIATE_INLINE T log1mexp(T x) {
  // log(-expm1(x)) near 0 and log1p(-exp(x)) beyond, through one logarithm.
  const auto near_zero = x > T(-ln2);
  const T power = exp(x), rest = select(near_zero, -expm1(x), T(1) - power);
  const Binade<T> parts = binade(rest);
  const T f =
      select(near_zero, parts.mantissa - T(1), fma(-power, parts.inverse_scale, parts.inverse_scale - T(1)));
  const T y = copysign(reduced_log(f, parts.exponent), T(-1));
  const auto ordinary = rest >= T(smallest_normal<T>);
  return all(ordinary) ? y : select(ordinary, y, log(rest));
}

/// log(1 - tanh(x)^2)
template <class T>
VARIATE_INLINE T log_sech2(T x) {
  // The outer form cancels near 0.
  const T z = x * x, inner = fma(z * z, polynomial(z, fitted::log_sech2), -z);
  const T outer = T(2) * (T(ln2) - abs(x) - unit_log1p(decay(x + x)));
  return select(z < T(1), inner, outer);
}

}  // namespace variate::math
