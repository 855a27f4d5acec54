#pragma once

#include "variate/ops/math/scalar.h"

namespace variate::math {

/// Estrin's scheme: neighbouring terms pair up into a polynomial in x^2, so the chain of dependent steps
/// grows with the logarithm of the degree.
template <class T, int N>
VARIATE_INLINE T estrin(T x, const T (&terms)[N]) {
  if constexpr (N == 1) {
    return terms[0];
  } else {
    T pairs[(N + 1) / 2];
#pragma GCC unroll 32
    for (int i = 0; i < N; i += 2) pairs[i / 2] = i + 1 < N ? fma(terms[i + 1], x, terms[i]) : terms[i];
    return estrin(x * x, pairs);
  }
}

/// c[0] + c[1] x + c[2] x^2 + ... The constant is added last, which keeps the error near Horner's.
template <class T, int N>
VARIATE_INLINE T polynomial(T x, const double (&c)[N]) {
  if constexpr (N == 1) {
    return T(static_cast<Scalar<T>>(c[0]));
  } else {
    T rest[N - 1];
#pragma GCC unroll 64
    for (int i = 1; i < N; ++i) rest[i - 1] = T(static_cast<Scalar<T>>(c[i]));
    return fma(estrin(x, rest), x, T(static_cast<Scalar<T>>(c[0])));
  }
}

/// The first polynomial for float32 lanes, the second for float64.
template <class T, int M, int N>
VARIATE_INLINE T polynomial(T x, const double (&single)[M], const double (&wide)[N]) {
  if constexpr (is_single<T>) {
    return polynomial(x, single);
  } else {
    return polynomial(x, wide);
  }
}

/// One function's coefficients for both precisions.
template <int M, int N>
struct Fit {
  double single[M], wide[N];
};

template <class T, int M, int N>
VARIATE_INLINE T polynomial(T x, const Fit<M, N>& fit) {
  return polynomial(x, fit.single, fit.wide);
}

}  // namespace variate::math
