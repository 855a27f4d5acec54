#pragma once
// Forward differentiation, so that one template gives a function and its derivatives. Duals nest:
// Dual<Dual<T>> carries a second derivative.

#include "variate/ops/math/scalar.h"

namespace variate::math {

template <class S>
struct Dual;

template <class S>
struct PlainOf {
  using Type = S;
};
template <class S>
struct PlainOf<Dual<S>> : PlainOf<S> {};

/// The scalar or pack at the bottom of S.
template <class S>
using Plain = typename PlainOf<S>::Type;

template <class S>
struct Dual {
  using Lane = Scalar<S>;
  using T = Plain<S>;

  S value, slope;

  Dual() = default;
  VARIATE_INLINE Dual(S value, S slope) : value(value), slope(slope) {}
  /// A constant.
  template <class C>
  VARIATE_INLINE explicit Dual(C constant) : value(constant), slope(0) {}

  VARIATE_INLINE friend Dual operator-(Dual x) { return {-x.value, -x.slope}; }
  VARIATE_INLINE friend Dual operator+(Dual x, Dual y) { return {x.value + y.value, x.slope + y.slope}; }
  VARIATE_INLINE friend Dual operator-(Dual x, Dual y) { return {x.value - y.value, x.slope - y.slope}; }
  VARIATE_INLINE friend Dual operator*(Dual x, Dual y) {
    return {x.value * y.value, fma(x.slope, y.value, x.value * y.slope)};
  }
  VARIATE_INLINE friend Dual operator/(Dual x, Dual y) {
    const S inverse = T(1) / y.value, quotient = x.value * inverse;
    return {quotient, fma(-quotient, y.slope, x.slope) * inverse};
  }
  VARIATE_INLINE friend Dual fma(Dual a, Dual b, Dual c) {
    return {fma(a.value, b.value, c.value), fma(a.slope, b.value, fma(a.value, b.slope, c.slope))};
  }

  VARIATE_INLINE friend Dual operator+(Dual x, T c) { return {x.value + c, x.slope}; }
  VARIATE_INLINE friend Dual operator+(T c, Dual x) { return x + c; }
  VARIATE_INLINE friend Dual operator-(Dual x, T c) { return {x.value - c, x.slope}; }
  VARIATE_INLINE friend Dual operator-(T c, Dual x) { return {c - x.value, -x.slope}; }
  VARIATE_INLINE friend Dual operator*(Dual x, T c) { return {x.value * c, x.slope * c}; }
  VARIATE_INLINE friend Dual operator*(T c, Dual x) { return x * c; }
  VARIATE_INLINE friend Dual operator/(T c, Dual x) {
    const S inverse = T(1) / x.value, quotient = c * inverse;
    return {quotient, -(x.slope * inverse) * quotient};
  }

  VARIATE_INLINE friend Dual select(Mask<T> mask, Dual chosen, Dual otherwise) {
    return {select(mask, chosen.value, otherwise.value), select(mask, chosen.slope, otherwise.slope)};
  }

  friend Dual exp(Dual x) {
    const S power = exp(x.value);
    return {power, x.slope * power};
  }
  friend Dual expm1(Dual x) { return {expm1(x.value), x.slope * exp(x.value)}; }
  friend Dual log(Dual x) { return {log(x.value), x.slope / x.value}; }
  friend Dual log1p(Dual x) { return {log1p(x.value), x.slope / (x.value + T(1))}; }
};

/// The value without its derivatives, for comparisons.
template <class T>
VARIATE_INLINE T plain(T x) {
  return x;
}
template <class S>
VARIATE_INLINE Plain<S> plain(Dual<S> x) {
  return plain(x.value);
}

/// x as the variable of differentiation, or as a constant where `moves` is false.
template <class S>
VARIATE_INLINE Dual<S> variable(S x, bool moves = true) {
  return {x, S(moves ? 1 : 0)};
}

}  // namespace variate::math
