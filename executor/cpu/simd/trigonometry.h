#pragma once
// Trigonometry of packs.

#include "variate/executor/cpu/simd/pack.h"
#include "variate/ops/math/reduced.h"

namespace variate::cpu::VARIATE_ISA {

/// x as n pi / 2 + r, with n an integer and |r| <= pi / 4.
template <class T>
struct Quadrant {
  using P = Pack<T>;
  typename P::Bits n;
  P sin_r, cos_r;
  /// Where the reduction is exact enough.
  PackMask<T> ordinary;

  VARIATE_INLINE explicit Quadrant(P x) : ordinary(abs(x) < math::by_precision<T>(6e3, 1e6)) {
    const P rounded = fma(x, P(2 / math::pi), P(math::rounder<T>)), turns = rounded - math::rounder<T>;
    // pi / 2 in four parts, of which the first three multiply exactly.
    P r = fma(turns, -math::by_precision<T>(0x1.922p+0, 0x1.921fb544p+0), x);
    r = fma(turns, -math::by_precision<T>(-0x1.2aep-18, 0x1.0b4611a6p-34), r);
    r = fma(turns, -math::by_precision<T>(-0x1.deap-31, 0x1.3198a2ep-69), r);
    r = fma(turns, -math::by_precision<T>(0x1.184698p-44, 0x1.b839a252049c1p-104), r);
    n = math::to_bits(rounded);
    sin_r = math::reduced_sin(r);
    cos_r = math::reduced_cos(r);
  }

  /// sin(x + quarters pi / 2)
  VARIATE_INLINE P sine(unsigned quarters) const {
    const auto m = n + quarters;
    return math::flip_sign(select(math::is_odd<P>(m), cos_r, sin_r), m << (math::lane_width<T> - 2));
  }
};

template <class T>
VARIATE_INLINE Pack<T> sin(Pack<T> x) {
  const Quadrant<T> quadrant(abs(x));
  const Pack<T> result = math::flip_sign(quadrant.sine(0), math::to_bits(x));
  if (all(quadrant.ordinary)) return result;
  const auto by_library = [](T angle, T /*unused*/) { return math::sin(angle); };
  return mend_lanes(result, quadrant.ordinary, by_library, x);
}

template <class T>
VARIATE_INLINE Pack<T> cos(Pack<T> x) {
  const Quadrant<T> quadrant(x);
  if (all(quadrant.ordinary)) return quadrant.sine(1);
  const auto by_library = [](T angle, T /*unused*/) { return math::cos(angle); };
  return mend_lanes(quadrant.sine(1), quadrant.ordinary, by_library, x);
}

template <class T>
VARIATE_INLINE Pack<T> tan(Pack<T> x) {
  const Quadrant<T> quadrant(abs(x));
  const Pack<T> result = math::flip_sign(quadrant.sine(0) / quadrant.sine(1), math::to_bits(x));
  if (all(quadrant.ordinary)) return result;
  const auto by_library = [](T angle, T /*unused*/) { return math::tan(angle); };
  return mend_lanes(result, quadrant.ordinary, by_library, x);
}

template <class T>
__attribute__((flatten)) inline Pack<T> atan(Pack<T> x) {
  return Pack<T>(xsimd::atan(x.batch()));
}

template <class T>
VARIATE_INLINE Pack<T> atan2(Pack<T> y, Pack<T> x) {
  using P = Pack<T>;
  // The division would make NaN of 0 / 0 and of inf / inf.
  const P slope = select(abs(y) == abs(x), select(y == T(0), P(0), P(1)), abs(y / x));
  const P angle = atan(slope);
  return copysign(select(copysign(P(1), x) < T(0), P(math::pi) - angle, angle), y);
}

}  // namespace variate::cpu::VARIATE_ISA
