#pragma once
// The error function and the standard Normal's distribution function. One rational fit of the Mills ratio
// serves them all. docs/elementary-functions.md gives the measured errors.

#include "variate/ops/math/fitted.h"

namespace variate::math {

/// The Mills ratio at a >= 0, as fractions left undivided so that each caller pays for one division:
/// erfcx(a / sqrt(2)) = unit / whole, where whole = a sqrt(pi / 2) unit + excess.
template <class T>
struct Mills {
  T unit, excess, whole;

  VARIATE_INLINE explicit Mills(T a)
      : unit(polynomial(a, fitted::mills_excess_denominator)),
        excess(polynomial(a, fitted::mills_excess_numerator)) {
    // Here the series' first term is exact, and further out the polynomials overflow.
    const auto far = a > T(by_precision<T>(0x1p14, 0x1p29));
    if (any(far)) {
      unit = select(far, T(0.25), unit);
      excess = select(far, T(sqrt_two_pi / 8) / a, excess);
    }
    whole = fma(a, T(sqrt_two_pi / 2) * unit, excess);
  }
};

/// e^(factor x^2) for a factor that is a power of 2, without the square's rounding, which exp would magnify.
template <class T>
VARIATE_INLINE T exp_of_square(T x, T factor) {
  const T square = x * x;
  // Where the square overflows, its error is not a number.
  const T lost = select(square < T(2000), product_error(x, x, square), T(0));
  return exp(factor * square) * fma(factor, lost, T(1));
}

/// e^(x^2) erfc(x) for x >= 0.
template <class T>
VARIATE_INLINE T positive_erfcx(T x) {
  const Mills<T> mills(T(sqrt2) * x);
  const auto overflows = x > T(largest<T> / 2);
  return select(overflows, T(1 / sqrt_pi), mills.unit) / select(overflows, x, mills.whole);
}

/// e^(x^2) erfc(x)
template <class T>
VARIATE_INLINE T erfcx(T x) {
  const T y = positive_erfcx(abs(x));
  if (!any(x < T(0))) return y;
  return select(x < T(0), fma(T(2), exp_of_square(x, T(1)), -y), y);
}

template <class T>
VARIATE_INLINE T erfc(T x) {
  const T tail = exp_of_square(x, T(-1)) * positive_erfcx(abs(x));
  return select(x < T(0), T(2) - tail, tail);
}

template <class T>
VARIATE_INLINE T erf(T x) {
  const T near = copysign(fma(x, polynomial(x * x, fitted::erf), x), x);
  const auto outside = abs(x) > T(1);
  if (!any(outside)) return near;
  return select(outside, copysign(fma(-exp(-(x * x)), positive_erfcx(abs(x)), T(1)), x), near);
}

/// The standard Normal's mass beyond |x|, given bell = e^(-x^2 / 2).
template <class T>
VARIATE_INLINE T normal_tail(T x, T bell) {
  const Mills<T> mills(abs(x));
  return bell * (mills.unit / (mills.whole + mills.whole));
}

// log_ndtr and its slope come in stages, so that a graph which needs both computes the costly two once.

/// e^(-x^2 / 2) for x > 0, and 1 elsewhere.
template <class T>
VARIATE_INLINE T right_bell(T x) {
  return exp_of_square(select(x > T(0), x, T(0)), T(-0.5));
}

/// The odds against a standard Normal falling below x, after its cdf has been divided by e^(-x^2 / 2) where
/// x < 0. `bell` is right_bell(x).
template <class T>
VARIATE_INLINE T normal_odds(T x, T bell) {
  const Mills<T> mills(abs(x));
  const T tail = bell * mills.unit, rest = fma(T(2), mills.whole, -tail);
  return select(x > T(0), tail, rest) / select(x > T(0), rest, tail);
}

template <class T>
VARIATE_INLINE T log_ndtr_from_odds(T x, T odds) {
  const T left = select(x > T(0), T(0), x);
  return fma(T(-0.5) * left, left, -log1p(odds));
}

template <class T>
VARIATE_INLINE T log_ndtr_slope_from_odds(T x, T bell, T odds) {
  const auto odds_overflow = x < T(-largest<T> / 4);
  return select(odds_overflow, -x, T(1 / sqrt_two_pi) * fma(bell, odds, bell));
}

/// The slope of log_ndtr: density over cdf.
template <class T>
VARIATE_INLINE T log_ndtr_slope(T x) {
  const T bell = right_bell(x);
  return log_ndtr_slope_from_odds(x, bell, normal_odds(x, bell));
}

/// x + log_ndtr_slope(x): how far below x a standard Normal falls on average, given that it does.
/// The plain sum cancels in the left tail.
template <class T>
VARIATE_INLINE T normal_shortfall(T x) {
  const Mills<T> mills(abs(x));
  const T left = T(2 / sqrt_two_pi) * mills.excess / mills.unit;
  if (!any(x > T(0))) return left;
  return select(x > T(0), x + log_ndtr_slope(x), left);
}

}  // namespace variate::math
