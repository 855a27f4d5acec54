#pragma once
// The cores of log, sin and cos, for arguments known to be ordinary. The packs' vocabulary adds the edges;
// the draws, whose arguments have none, call these directly.

#include "variate/ops/math/bits.h"
#include "variate/ops/math/fitted.h"

namespace variate::math {

/// A number as mantissa * 2^exponent, with the mantissa between sqrt(1/2) and sqrt(2).
template <class T>
struct Binade {
  T mantissa, exponent;
  T inverse_scale;  ///< 2^-exponent, while that is a normal number
};

/// For a positive normal x.
template <class T>
VARIATE_INLINE Binade<T> binade(T x) {
  constexpr auto one = bits_of_one<T>;
  constexpr auto bias = one >> mantissa_width<T>;
  constexpr auto lowest = to_bits(Scalar<T>(sqrt_half));
  const Bits<T> shifted = to_bits(x) + (one - lowest);
  const Bits<T> fraction = shifted & (to_bits(smallest_normal<T>) - 1);
  const T biased = from_bits<T>((shifted >> mantissa_width<T>) | to_bits(rounder<T>));
  return {from_bits<T>(fraction + lowest), biased - T(rounder<T> + bias),
          from_bits<T>(2 * one - (shifted - fraction))};
}

/// log(1 + f), given s = f / (f + 2), for f within the range of `fit`.
template <class T, int M, int N>
VARIATE_INLINE T log1p_by(const Fit<M, N>& fit, T f, T s) {
  // log(1 + f) = 2 atanh(s), and 2 s = f - s f leaves the leading term exact.
  const T z = s * s;
  return fma(s, fma(z, polynomial(z, fit), -f), f);
}

template <class T, int M, int N>
VARIATE_INLINE T log1p_by(const Fit<M, N>& fit, T f) {
  return log1p_by(fit, f, f / (f + T(2)));
}

/// log((1 + f) 2^exponent), for 1 + f a binade's mantissa, in two halves that a loop can overlap.
template <class T>
struct LogReduction {
  T f, exponent, s = f / (f + T(2));

  /// For a positive normal x.
  VARIATE_INLINE static LogReduction of(T x) {
    const Binade<T> parts = binade(x);
    return {parts.mantissa - T(1), parts.exponent};
  }
  /// For a positive normal 1 + x. The mantissa less 1 comes from x itself, since the sum has lost its low
  /// bits.
  VARIATE_INLINE static LogReduction of_one_plus(T x) {
    const Binade<T> parts = binade(x + T(1));
    return {fma(x, parts.inverse_scale, parts.inverse_scale - T(1)), parts.exponent};
  }
  VARIATE_INLINE T finish() const { return fma(exponent, T(ln2), log1p_by(fitted::log, f, s)); }
};

template <class T>
VARIATE_INLINE T reduced_log(T f, T exponent) {
  return LogReduction<T>{f, exponent}.finish();
}

/// log(x) for a positive normal x.
template <class T>
VARIATE_INLINE T ordinary_log(T x) {
  return LogReduction<T>::of(x).finish();
}

/// sin(r) for |r| <= pi / 4.
template <class T>
VARIATE_INLINE T reduced_sin(T r) {
  const T z = r * r;
  return fma(r * z, polynomial(z, fitted::sin), r);
}

/// cos(r) for |r| <= pi / 4.
template <class T>
VARIATE_INLINE T reduced_cos(T r) {
  return polynomial(r * r, fitted::cos);
}

}  // namespace variate::math
