#pragma once
// On AVX-512 a table fits in two registers, and the instructions that split and scale a float leave no edge
// to mend. That speeds up the exponential of float64 and the logarithm of float32. In the other precision,
// each is as fast without.

#include "variate/executor/cpu/simd/pack.h"
#include "variate/ops/math/fitted.h"

namespace variate::cpu::VARIATE_ISA {

/// e^x in two halves. The error is below 0.7 ulp, where the result is a normal number.
class TabledExp {
 public:
  using P = Pack<double>;

  VARIATE_INLINE explicit TabledExp(P given) : is_nonzero_(!(given < -limit)) {
    const P x(Vector<double>(_mm512_min_pd(P(limit).lanes, given.lanes)));
    rounded_ = fma(x, P(1 / math::ln2), P(rounder));
    n_ = rounded_ - rounder;
    r_ = fma(n_, P(-ln2_rest), fma(n_, P(-math::ln2), x));
  }

  VARIATE_INLINE P finish() const {
    const P power = look_up(math::fitted::sixteenth_powers);
    const P excess = fma(r_ * r_, math::polynomial(r_, math::fitted::exp_in_cell),
                         r_ + look_up(math::fitted::sixteenth_shortfalls));
    return P(Vector<double>(
        _mm512_maskz_scalef_pd(is_nonzero_.lanes.data, fma(power, excess, power).lanes, n_.lanes)));
  }

 private:
  /// Beyond plus or minus this, the result is infinite or 0.
  static constexpr double limit = 745.2;
  /// It leaves four bits after the point.
  static constexpr double rounder = math::rounder<double> / 16;
  static constexpr double ln2_rest = 0x1.abc9e3b39803fp-56;

  VARIATE_INLINE P look_up(const double (&table)[16]) const {
    return P(Vector<double>(
        _mm512_permutex2var_pd(P::load(table).lanes, __m512i(rounded_.lanes), P::load(table + 8).lanes)));
  }

  /// Some processors are slow to round to 0, so the other lanes are left out of the scaling.
  PackMask<double> is_nonzero_;
  /// x is n ln 2 + r, with n a multiple of 1/16.
  P rounded_, n_, r_;
};

/// log(x) in two halves. The error is below 1.1 ulp, and the result never falls as x grows.
class TabledLog {
 public:
  using P = Pack<float>;

  VARIATE_INLINE explicit TabledLog(P x) {
    // Both zeros give 1, and anything below them NaN.
    constexpr auto signs = _MM_MANTISSA_SIGN_ENUM(_MM_MANT_SIGN_zero | _MM_MANT_SIGN_nan);
    const P mantissa(Vector<float>(_mm512_getmant_ps(x.lanes, _MM_MANT_NORM_p75_1p5, signs)));
    const auto cell = __m512i(math::to_bits(mantissa) >> (math::mantissa_width<float> - 5));
    const auto look_up = [&](const float(&table)[32]) {
      return P(Vector<float>(_mm512_permutex2var_ps(P::load(table).lanes, cell, P::load(table + 16).lanes)));
    };
    exponent_ = P(Vector<float>(_mm512_getexp_ps(x.lanes) - _mm512_getexp_ps(mantissa.lanes)));
    r_ = fma(mantissa, look_up(math::fitted::cell_reciprocals), P(-1));
    of_cell_ = look_up(math::fitted::cell_logs);
  }

  VARIATE_INLINE P finish() const {
    const P in_cell = fma(r_ * r_, math::polynomial(r_, math::fitted::log_in_cell), r_);
    return fma(exponent_, P(math::ln2), of_cell_ + in_cell);
  }

 private:
  /// x is 2^exponent (1 + r) times the number whose logarithm is `of_cell_`.
  P exponent_, r_, of_cell_;
};

VARIATE_INLINE Pack<double> exp(Pack<double> x) { return TabledExp(x).finish(); }
VARIATE_INLINE Pack<float> log(Pack<float> x) { return TabledLog(x).finish(); }

}  // namespace variate::cpu::VARIATE_ISA
