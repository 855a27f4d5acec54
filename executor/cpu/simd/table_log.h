#pragma once
// The logarithm of float32 on AVX-512, where a table fits in two registers. It needs no division, and the
// instructions that split a float leave no edge to mend. The error is below 1.1 ulp, and the
// result never falls as x grows.

#include "variate/executor/cpu/simd/pack.h"
#include "variate/ops/math/fitted.h"

namespace variate::cpu::VARIATE_ISA {

template <class T>
inline constexpr bool has_table_log = register_bytes == 64 && math::is_single<T>;

#if defined(__AVX512F__)
VARIATE_INLINE Pack<float> log(Pack<float> x) {
  using P = Pack<float>;
  // Both zeros give 1, and anything below them NaN.
  constexpr auto signs = _MM_MANTISSA_SIGN_ENUM(_MM_MANT_SIGN_zero | _MM_MANT_SIGN_nan);
  const __m512 mantissa = _mm512_getmant_ps(x.lanes, _MM_MANT_NORM_p75_1p5, signs);
  const P exponent(Vector<float>(_mm512_getexp_ps(x.lanes) - _mm512_getexp_ps(mantissa)));
  const auto look_up = [cell = _mm512_srli_epi32(__m512i(mantissa), 18)](const float(&table)[32]) {
    return P(
        Vector<float>(_mm512_permutex2var_ps(_mm512_loadu_ps(table), cell, _mm512_loadu_ps(table + 16))));
  };
  const P r = fma(P(Vector<float>(mantissa)), look_up(math::fitted::cell_reciprocals), P(-1));
  const P in_cell = fma(r * r, math::polynomial(r, math::fitted::log_in_cell), r);
  return fma(exponent, P(math::ln2), look_up(math::fitted::cell_logs) + in_cell);
}
#endif

}  // namespace variate::cpu::VARIATE_ISA
