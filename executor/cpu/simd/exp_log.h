#pragma once
// Exponentials and logarithms of packs.

#include "variate/executor/cpu/simd/pack.h"
#include "variate/ops/math/reduced.h"
#if defined(__AVX512F__)
#include "variate/executor/cpu/simd/tabled.h"
#endif

namespace variate::cpu::VARIATE_ISA {

/// ln 2 in two parts. The first is short enough for an exponent to multiply it exactly.
template <class T>
inline constexpr T ln2_high = math::by_precision<T>(0x1.62e4p-1, 0x1.62e42fefa38p-1);
template <class T>
inline constexpr T ln2_low = math::by_precision<T>(0x1.7f7d1cp-20, 0x1.ef35793c7673p-45);

/// Within plus or minus this, e^x is a normal number.
template <class T>
inline constexpr T exp_limit = math::by_precision<T>(86.5, 707.5);

/// x as n ln 2 + r, with n an integer and |r| <= ln(2) / 2.
template <class T>
struct ExpReduction {
  using P = Pack<T>;
  P rounded, n, r;

  VARIATE_INLINE explicit ExpReduction(P x)
      : rounded(fma(x, P(1 / math::ln2), P(math::rounder<T>))),
        n(rounded - P(math::rounder<T>)),
        r(fma(n, P(-ln2_low<T>), fma(n, P(-ln2_high<T>), x))) {}

  /// (e^r - 1 - r) / r^2
  VARIATE_INLINE P curvature() const { return math::polynomial(r, math::fitted::exp); }
  VARIATE_INLINE P expm1_r() const { return fma(r * r, curvature(), r); }
  /// y 2^n, where that is a normal number.
  VARIATE_INLINE P scale(P y) const {
    return math::from_bits<P>(math::to_bits(y) + (math::to_bits(rounded) << math::mantissa_width<T>));
  }
};

/// Mends `result` = reduction.scale(y) where e^x overflows, underflows or is NaN.
template <class T>
VARIATE_INLINE Pack<T> mend_exp(Pack<T> result, Pack<T> x, const ExpReduction<T>& reduction, Pack<T> y) {
  using P = Pack<T>;
  const auto ordinary = abs(x) < P(exp_limit<T>);
  if (__builtin_expect(all(ordinary), 1)) return result;
  // Holding back a factor lets the last multiplication round to infinity.
  const auto positive = x > P(0);
  const P held = select(positive, P(0x1p64), P(0x1p-64)), released = select(positive, P(0x1p-64), P(0x1p64));
  const auto near = abs(x) < P(exp_limit<T> + 40);
  const P inside = select(near, reduction.scale(y * released), P(1));
  // Multiplying into the subnormals is slow, but the bits of one are the fraction of 1 + e^x /
  // smallest_normal.
  const P ratio = inside * P(0x1p-64 / math::smallest_normal<T>);
  const auto is_subnormal = !positive && ratio < P(1);
  const P subnormal = math::from_bits<P>(math::to_bits(ratio + P(1)) - math::to_bits(P(1)));
  const P edge = select(is_subnormal, subnormal, select(is_subnormal, P(1), inside) * held);
  return select(ordinary, result, select(near, edge, select(x < P(0), P(0), x + P(math::infinity))));
}

template <class T>
VARIATE_INLINE Pack<T> exp(Pack<T> x) {
  const ExpReduction<T> reduction(x);
  const Pack<T> y = reduction.expm1_r() + T(1);
  return mend_exp(reduction.scale(y), x, reduction, y);
}

/// e^x - 1 for |x| < exp_limit.
template <class T>
VARIATE_INLINE Pack<T> ordinary_expm1(const ExpReduction<T>& reduction) {
  const Pack<T> power = reduction.scale(T(1));
  return fma(reduction.expm1_r(), power, power - T(1));
}

template <class T>
VARIATE_INLINE Pack<T> expm1(Pack<T> x) {
  const Pack<T> result = copysign(ordinary_expm1(ExpReduction<T>(x)), x);
  const auto ordinary = abs(x) < exp_limit<T>;
  if (__builtin_expect(all(ordinary), 1)) return result;
  return select(ordinary, result, exp(x) - T(1));
}

template <class T>
VARIATE_INLINE PackMask<T> is_positive_normal(Pack<T> x) {
  return PackMask<T>(are_positive_normal<T>(x.batch()));
}

template <class T>
__attribute__((noinline)) Pack<T> log_at_edges(Pack<T> x) {
  using P = Pack<T>;
  const auto subnormal = x < math::smallest_normal<T>;
  const auto parts = math::binade(select(subnormal, x * T(0x1p64), x));
  const P y = math::reduced_log(parts.mantissa - T(1), parts.exponent - select(subnormal, P(64), P(0)));
  const P at_most_zero = select(x == T(0), P(-math::infinity), P(math::not_a_number));
  return select(x > T(0), select(isfinite(x), y, x), at_most_zero);
}

template <class T>
VARIATE_INLINE Pack<T> log(Pack<T> x) {
  if (__builtin_expect(all(is_positive_normal(x)), 1)) return math::ordinary_log(x);
  return log_at_edges(x);
}

template <class T>
VARIATE_INLINE PackMask<T> has_ordinary_log1p(Pack<T> x) {
  return x > T(-1) && x < math::largest<T> / 8;
}

template <class T>
VARIATE_INLINE Pack<T> log1p(Pack<T> x) {
  const Pack<T> result = copysign(math::LogReduction<Pack<T>>::of_one_plus(x).finish(), x);
  const auto ordinary = has_ordinary_log1p(x);
  if (__builtin_expect(all(ordinary), 1)) return result;
  return select(ordinary, result, log_at_edges(x + T(1)));
}

template <class T>
VARIATE_INLINE Pack<T> tanh(Pack<T> x) {
  constexpr T saturated = 20;  // from here on the result rounds to 1
  const Pack<T> a = select(abs(x) > saturated, Pack<T>(saturated), abs(x));
  const Pack<T> t = ordinary_expm1(ExpReduction<T>(a + a));
  return copysign(t / (t + T(2)), x);
}

template <class T>
VARIATE_INLINE Pack<T> atanh(Pack<T> x) {
  const Pack<T> a = abs(x);
  return copysign(T(0.5) * log1p((a + a) / (T(1) - a)), x);
}

}  // namespace variate::cpu::VARIATE_ISA
