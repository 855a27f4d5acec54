#pragma once
// Powers of packs. exp(y log x) magnifies the error of the logarithm, so that is carried in two numbers.

#include "variate/executor/cpu/simd/exp_log.h"

namespace variate::cpu::VARIATE_ISA {

/// A number as the unevaluated sum of two, for twice the precision.
template <class T>
struct Extended {
  Pack<T> high, low;

  /// a + b, for |a| >= |b| or a = 0.
  VARIATE_INLINE static Extended sum(Pack<T> a, Pack<T> b) { return {a + b, b - ((a + b) - a)}; }
  VARIATE_INLINE static Extended product(Pack<T> a, Pack<T> b) { return {a * b, product_error(a, b, a * b)}; }
  VARIATE_INLINE Extended times(Extended y) const {
    const Extended leading = product(high, y.high);
    return {leading.high, fma(high, y.low, fma(low, y.high, leading.low))};
  }
  /// For a smaller y.
  VARIATE_INLINE Extended plus(Extended y) const {
    const Extended leading = sum(high, y.high);
    return {leading.high, leading.low + (low + y.low)};
  }
};

/// log(x) with about 11 more bits, for a positive normal x.
template <class T>
VARIATE_INLINE Extended<T> extended_log(Pack<T> x) {
  using E = Extended<T>;
  const auto parts = math::binade(x);
  const Pack<T> f = parts.mantissa - T(1);
  const E divisor = E::sum(T(2), f);
  const Pack<T> reciprocal = T(1) / divisor.high, quotient = f * reciprocal;
  const E undone = divisor.times({quotient, T(0)});
  const E s{quotient, ((f - undone.high) - undone.low) * reciprocal}, z = s.times(s);
  // 2 atanh(s) = 2 s + s^3 (2/3 + ...)
  constexpr T two_thirds_low = math::by_precision<T>(-0x1.555556p-26, 0x1.5555555555555p-55);
  const E series =
      E::sum(T(2) / 3, fma(z.high, math::polynomial(z.high, math::fitted::long_log), two_thirds_low));
  const E of_mantissa = E{s.high + s.high, s.low + s.low}.plus(s.times(z).times(series));
  const E total = E{parts.exponent * ln2_high<T>, parts.exponent * ln2_low<T>}.plus(of_mantissa);
  return E::sum(total.high, total.low);
}

template <class T>
__attribute__((flatten)) Pack<T> pow(Pack<T> x, Pack<T> y) {
  using P = Pack<T>;
  const Extended<T> exponent = extended_log(abs(x)).times({y, T(0)});
  ExpReduction<T> reduction(exponent.high);
  // Rounds only once, at the end, so that a power that is representable comes out exact.
  const auto r = Extended<T>::sum(fma(reduction.n, P(-ln2_high<T>), exponent.high),
                                  fma(reduction.n, P(-ln2_low<T>), exponent.low));
  reduction.r = r.high;
  const auto linear = Extended<T>::sum(T(1), r.high);
  const P power =
      linear.high + fma(r.high * r.high, reduction.curvature(), fma(r.low, linear.high, linear.low));
  P result = mend_exp(reduction.scale(power), exponent.high, reduction, power);
  if (any(x < T(0))) {
    const P half = y * T(0.5), of_negative = select(floor(half) == half, result, -result);
    result = select(x < T(0), select(floor(y) == y, of_negative, P(math::not_a_number)), result);
  }
  const auto ordinary = is_positive_normal(abs(x)) && abs(y) < math::largest<T> / 2;
  if (all(ordinary)) return result;
  const auto by_library = [](T base, T to) { return math::pow(base, to); };
  return mend_lanes(result, ordinary, by_library, x, y);
}

}  // namespace variate::cpu::VARIATE_ISA
