#pragma once
// A float's bits as an unsigned integer of the same width, lane by lane.

#include "variate/ops/math/scalar.h"

namespace variate::math {

template <class T>
struct BitsOf {
  using Type = typename T::Bits;
};
template <>
struct BitsOf<float> {
  using Type = unsigned;
};
template <>
struct BitsOf<double> {
  using Type = unsigned long long;
};

/// Has the integer operators, which also take a scalar on one side.
template <class T>
using Bits = typename BitsOf<T>::Type;

template <class T>
VARIATE_INLINE constexpr Bits<T> to_bits(T x) {
  return __builtin_bit_cast(Bits<T>, x);
}
template <class T>
VARIATE_INLINE constexpr T from_bits(Bits<T> bits) {
  return __builtin_bit_cast(T, bits);
}

/// The float32 nearest to an integer below 2^31.
template <class T>
VARIATE_INLINE T from_integer(Bits<T> integer) {
  if constexpr (IsScalar<T>) {
    return static_cast<T>(integer);
  } else {
    return T::from_integer(integer);
  }
}

template <class T>
inline constexpr int lane_width = is_single<T> ? 32 : 64;
template <class T>
inline constexpr int mantissa_width = is_single<T> ? 23 : 52;
template <class T>
inline constexpr Bits<Scalar<T>> bits_of_one = to_bits(Scalar<T>(1));
template <class T>
inline constexpr Bits<Scalar<T>> sign_bit = to_bits(Scalar<T>(-0.0));

/// Adding this to a small number rounds it to an integer, which then stands in the sum's lowest bits.
template <class T>
inline constexpr Scalar<T> rounder = by_precision<T>(0x1.8p23, 0x1.8p52);

/// -x where the highest bit of `flags` is set, and x elsewhere.
template <class T>
VARIATE_INLINE T flip_sign(T x, Bits<T> flags) {
  return from_bits<T>(to_bits(x) ^ (flags & sign_bit<T>));
}

/// Whether the lowest bit is set.
template <class T>
VARIATE_INLINE Mask<T> is_odd(Bits<T> bits) {
  return from_bits<T>((bits << (lane_width<T> - 1)) | bits_of_one<T>) < T(0);
}

}  // namespace variate::math
