#pragma once
// One SIMD register of floats, with the basic part of the vocabulary in ops/math/scalar.h. pack_math.h adds
// the transcendental functions. The build compiles this once for each instruction set, named by VARIATE_ISA.

#include <utility>

#include "variate/executor/cpu/simd/isa.h"

namespace variate::cpu::VARIATE_ISA {

template <class T>
struct PackMask {
  BatchMask<T> lanes;

  PackMask() = default;
  VARIATE_INLINE explicit PackMask(bool value) : lanes(Batch<T>(T(value)) > Batch<T>(T(0))) {}
  VARIATE_INLINE explicit PackMask(BatchMask<T> value) : lanes(value) {}

  /// One byte, 0 or 1, for each lane.
  VARIATE_INLINE static PackMask load(const bool* from) { return PackMask(load_mask<T>(from)); }
  VARIATE_INLINE void store(bool* to) const { store_mask<T>(lanes, to); }

  VARIATE_INLINE friend PackMask operator&&(PackMask a, PackMask b) { return PackMask(a.lanes & b.lanes); }
  VARIATE_INLINE friend PackMask operator||(PackMask a, PackMask b) { return PackMask(a.lanes | b.lanes); }
  VARIATE_INLINE friend PackMask operator!=(PackMask a, PackMask b) { return (a || b) && !(a && b); }
  VARIATE_INLINE friend PackMask operator==(PackMask a, PackMask b) { return !(a != b); }
  VARIATE_INLINE friend PackMask operator!(PackMask a) { return PackMask(~a.lanes); }
  VARIATE_INLINE friend bool any(PackMask a) { return xsimd::any(a.lanes); }
  VARIATE_INLINE friend bool all(PackMask a) { return xsimd::all(a.lanes); }
};

template <class T>
struct Pack {
  using Lane = T;
  using Mask = PackMask<T>;
  using Bits = Vector<math::Bits<T>>;
  static constexpr int size = register_bytes / sizeof(T);

  Vector<T> lanes;

  Pack() = default;
  // Subtracting zero broadcasts, and keeps the sign of -0.
  VARIATE_INLINE Pack(T value) : lanes(value - Vector<T>{}) {}
  VARIATE_INLINE explicit Pack(Vector<T> value) : lanes(value) {}
  VARIATE_INLINE explicit Pack(Batch<T> value) : lanes(value.data) {}
  VARIATE_INLINE Batch<T> batch() const { return typename Batch<T>::register_type(lanes); }

  VARIATE_INLINE static Pack from_integer(Bits integer) {
    return Pack(__builtin_convertvector(Vector<int>(integer), Vector<T>));
  }

  /// Neither needs an aligned address.
  VARIATE_INLINE static Pack load(const T* from) { return Pack(Batch<T>::load_unaligned(from)); }
  VARIATE_INLINE void store(T* to) const { batch().store_unaligned(to); }

  VARIATE_INLINE friend Pack operator-(Pack x) { return Pack(-x.lanes); }
  VARIATE_INLINE friend Pack operator+(Pack x, Pack y) { return Pack(x.lanes + y.lanes); }
  VARIATE_INLINE friend Pack operator-(Pack x, Pack y) { return Pack(x.lanes - y.lanes); }
  VARIATE_INLINE friend Pack operator*(Pack x, Pack y) { return Pack(x.lanes * y.lanes); }
  VARIATE_INLINE friend Pack operator/(Pack x, Pack y) { return Pack(x.lanes / y.lanes); }
  VARIATE_INLINE Pack& operator+=(Pack y) { return *this = *this + y; }
  VARIATE_INLINE Pack& operator-=(Pack y) { return *this = *this - y; }
  VARIATE_INLINE Pack& operator*=(Pack y) { return *this = *this * y; }
  VARIATE_INLINE Pack& operator/=(Pack y) { return *this = *this / y; }

  VARIATE_INLINE friend Mask operator==(Pack x, Pack y) { return Mask(x.batch() == y.batch()); }
  // xsimd 8 answers false for NaN != NaN on AVX.
  VARIATE_INLINE friend Mask operator!=(Pack x, Pack y) { return !(x == y); }
  VARIATE_INLINE friend Mask operator<(Pack x, Pack y) { return Mask(x.batch() < y.batch()); }
  VARIATE_INLINE friend Mask operator<=(Pack x, Pack y) { return Mask(x.batch() <= y.batch()); }
  VARIATE_INLINE friend Mask operator>(Pack x, Pack y) { return y < x; }
  VARIATE_INLINE friend Mask operator>=(Pack x, Pack y) { return y <= x; }

  VARIATE_INLINE friend Pack select(Mask mask, Pack chosen, Pack otherwise) {
    return Pack(xsimd::select(mask.lanes, chosen.batch(), otherwise.batch()));
  }
  VARIATE_INLINE friend Mask isnan(Pack x) { return Mask(xsimd::isnan(x.batch())); }
  VARIATE_INLINE friend Mask isfinite(Pack x) { return abs(x) < Pack(math::infinity); }
  VARIATE_INLINE friend Pack min(Pack x, Pack y) { return select(x < y || isnan(x), x, y); }
  VARIATE_INLINE friend Pack max(Pack x, Pack y) { return select(x > y || isnan(x), x, y); }

  VARIATE_INLINE friend Pack abs(Pack x) {
    return math::from_bits<Pack>(math::to_bits(x) & ~math::sign_bit<T>);
  }
  VARIATE_INLINE friend Pack copysign(Pack x, Pack y) { return math::flip_sign(abs(x), math::to_bits(y)); }
  VARIATE_INLINE friend Pack sqrt(Pack x) { return Pack(square_root<T>(x.batch())); }
  // Without a rounding instruction, xsimd drops the sign of a zero result.
  VARIATE_INLINE friend Pack floor(Pack x) { return copysign(Pack(xsimd::floor(x.batch())), x); }
  VARIATE_INLINE friend Pack ceil(Pack x) { return copysign(Pack(xsimd::ceil(x.batch())), x); }
  VARIATE_INLINE friend Pack fma(Pack a, Pack b, Pack c) {
    return Pack(multiply_add<T>(a.batch(), b.batch(), c.batch()));
  }

  VARIATE_INLINE friend Pack product_error(Pack a, Pack b, Pack product) {
    if constexpr (has_fma) return fma(a, b, -product);
    // Dekker's product: halves of the mantissas multiply exactly.
    const Pack a1 = a.upper_half(), a2 = a - a1, b1 = b.upper_half(), b2 = b - b1;
    return (((a1 * b1 - product) + a1 * b2) + a2 * b1) + a2 * b2;
  }

 private:
  /// Rounds to half the mantissa on the bits, since Veltkamp's multiplication can overflow.
  VARIATE_INLINE Pack upper_half() const {
    constexpr math::Bits<T> unit = 1 << (math::is_single<T> ? 12 : 27);
    return math::from_bits<Pack>((math::to_bits(*this) + unit / 2) & ~(unit - 1));
  }
};

/// True for the first `count` lanes.
template <class T>
VARIATE_INLINE PackMask<T> first_lanes(std::int64_t count) {
  Pack<T> lane;
  for (int i = 0; i < Pack<T>::size; ++i) lane.lanes[i] = T(i);
  return lane < Pack<T>(T(count));
}

template <int Distance, class T, int... Lane>
VARIATE_INLINE Pack<T> swap_lanes(Pack<T> x, std::integer_sequence<int, Lane...> /*lanes*/) {
  return Pack<T>(__builtin_shufflevector(x.lanes, x.lanes, (Lane ^ Distance)...));
}

/// Combines all lanes into one value by a tree of shuffles. `combine` takes and gives packs.
template <class T, class F, int Distance = Pack<T>::size / 2>
VARIATE_INLINE T fold(Pack<T> x, F combine) {
  if constexpr (Distance == 0) {
    return x.lanes[0];
  } else {
    const Pack<T> partner = swap_lanes<Distance>(x, std::make_integer_sequence<int, Pack<T>::size>());
    return fold<T, F, Distance / 2>(combine(x, partner), combine);
  }
}

/// Sends the lanes that are not `ordinary` to the C library, for cases too rare to vectorise.
template <class T, class F>
__attribute__((noinline, cold)) Pack<T> mend_lanes(Pack<T> result, PackMask<T> ordinary, F scalar, Pack<T> x,
                                                   Pack<T> y = T(0)) {
  bool keep[Pack<T>::size];
  ordinary.store(keep);
  for (int i = 0; i < Pack<T>::size; ++i) {
    if (!keep[i]) result.lanes[i] = scalar(x.lanes[i], y.lanes[i]);
  }
  return result;
}

}  // namespace variate::cpu::VARIATE_ISA
