#pragma once
// Sums of terms that an index scatters. Atomic additions of floats would round differently on each run, so
// terms are added as integers: one pass finds the largest exponent of each sum, and the next cuts every term
// into three digits below it. That keeps 92 bits of the largest term, and has room for 2^32 terms.

#include "variate/executor/cuda/device/basics.h"
#include "variate/ops/math/bits.h"

namespace variate::device {

inline constexpr int digit_bits = 31, exponent_bias = 1022;
inline constexpr long digit_base = 1L << digit_bits;
inline constexpr unsigned not_finite = 2047;

inline void note_exponent(unsigned& largest, double term) {
  const unsigned exponent = math::to_bits(term) >> 52 & not_finite;
  // A stale value only costs an atomic that was not needed.
  if (exponent > static_cast<volatile unsigned&>(largest)) atomicMax(&largest, exponent);
}

inline void add_digit(long& digit, long value) {
  if (value != 0)
    atomicAdd(reinterpret_cast<unsigned long long*>(&digit), static_cast<unsigned long long>(value));
}

inline void add_term(FixedSum& sum, unsigned exponent, double term) {
  if (exponent == not_finite) {
    // The digits count the infinities of each sign. A NaN counts as both.
    add_digit(sum.digits[0], !(term < math::infinity));
    add_digit(sum.digits[1], !(term > -math::infinity));
    return;
  }
  double rest = __builtin_scalbn(term, exponent_bias - static_cast<int>(exponent));
  for (long& digit : sum.digits) {
    const long whole = static_cast<long>(rest *= digit_base);
    add_digit(digit, whole);
    rest -= whole;
  }
}

/// The value of a sum that was made in several copies, `gap` apart, to spare threads waiting on each other.
inline double value_of(const FixedSum* sums, Index copies, Index gap, unsigned exponent) {
  long high = 0, middle = 0, low = 0;
  for (Index copy = 0; copy < copies; ++copy) {
    const long* digits = sums[copy * gap].digits;
    high += digits[0];
    middle += digits[1];
    low += digits[2];
  }
  if (exponent == not_finite) return (high > 0 ? math::infinity : 0) - (middle > 0 ? math::infinity : 0);
  // Carrying first makes any cancellation exact.
  middle += low / digit_base;
  high += middle / digit_base;
  const double whole =
      (static_cast<double>(high) * digit_base + middle % digit_base) * digit_base + low % digit_base;
  return __builtin_scalbn(whole, static_cast<int>(exponent) - exponent_bias - 3 * digit_bits);
}

}  // namespace variate::device
