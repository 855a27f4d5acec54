#pragma once
// From random bits to uniform and Normal numbers.

#include "variate/ops/math/reduced.h"

namespace variate::math {

template <class T>
struct Two {
  T first, second;
};

/// A number between 1 and 2, with the highest of `bits` as its mantissa.
template <class T>
VARIATE_INLINE T one_to_two(Bits<T> bits) {
  return from_bits<T>((bits >> (lane_width<T> - mantissa_width<T>)) | bits_of_one<T>);
}

/// The midpoint of one of 2^23 or 2^52 equal cells of (0, 1). So 1 - u is exact, and as likely as u.
template <class T>
VARIATE_INLINE T open_uniform(Bits<T> bits) {
  return one_to_two<T>(bits) - T(1 - epsilon<T> / 2);
}

/// The logarithm of a uniform number, never 0. It reaches -22.1 in float32 and -36.7 in float64.
template <class T>
VARIATE_INLINE T log_uniform(Bits<T> bits) {
  if constexpr (is_single<T>) {
    // 23 bits would end the Normal's tails at 5.8, so this takes 31. The factor keeps the product below 1.
    return ordinary_log(fma(from_integer<T>(bits >> 1), T(0x1.fffffep-32), T(0x1p-32)));
  } else {
    return ordinary_log(open_uniform<T>(bits));
  }
}

/// Two independent standard Normal numbers, by Box and Muller's transform.
template <class T>
VARIATE_INLINE Two<T> standard_normals(Bits<T> radius_bits, Bits<T> angle_bits) {
  // The angle covers a quarter of the circle. Two spare bits, for a sign and a swap, spread it over the rest.
  const T radius = flip_sign(sqrt(T(-2) * log_uniform<T>(radius_bits)), angle_bits << (lane_width<T> - 2));
  const T angle = T(pi / 2) * (one_to_two<T>(angle_bits) - T(1.5) + T(epsilon<T> / 2));
  const T x = radius * reduced_cos(angle), y = radius * reduced_sin(angle);
  const auto swap = is_odd<T>(angle_bits);
  return {select(swap, y, x), select(swap, x, y)};
}

// The kinds of variate. Each has `pair`, which turns the bits of two elements into their values.

struct Uniforms {
  template <class T>
  VARIATE_INLINE static Two<T> pair(Bits<T> first, Bits<T> second) {
    return {open_uniform<T>(first), open_uniform<T>(second)};
  }
};

struct LogUniforms {
  template <class T>
  VARIATE_INLINE static Two<T> pair(Bits<T> first, Bits<T> second) {
    return {log_uniform<T>(first), log_uniform<T>(second)};
  }
};

struct Normals {
  template <class T>
  VARIATE_INLINE static Two<T> pair(Bits<T> first, Bits<T> second) {
    return standard_normals<T>(first, second);
  }
};

}  // namespace variate::math
