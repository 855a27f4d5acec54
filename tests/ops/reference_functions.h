#pragma once
// The elementary and Normal functions in long double, from the C library, Boost.Math and Laplace's continued
// fraction. None shares a method with the code under test.

#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <limits>
#include <numbers>

namespace variate::reference {

using Real = long double;

inline constexpr Real infinity = std::numeric_limits<Real>::infinity();
inline constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();
inline constexpr Real root_two = std::numbers::sqrt2_v<Real>;
inline constexpr Real density_at_zero = std::numbers::inv_sqrtpi_v<Real> / root_two;

inline Real sigmoid(Real x) { return 1 / (1 + std::exp(-x)); }
inline Real softplus(Real x) { return x > 100 ? x : std::log1p(std::exp(x)); }
inline Real logit(Real p) { return p < 0.25 ? std::log(p / (1 - p)) : 2 * std::atanh(2 * p - 1); }
inline Real log1mexp(Real x) { return x > -1 ? std::log(-std::expm1(x)) : std::log1p(-std::exp(x)); }
inline Real sech2(Real x) { return 1 / (std::cosh(x) * std::cosh(x)); }
inline Real log_sech2(Real x) {
  return std::abs(x) > 100 ? std::log(4.0L) - 2 * std::abs(x) : -std::log1p(std::sinh(x) * std::sinh(x));
}

inline Real exp_of_square(Real x, Real factor) {
  const Real square = x * x;
  return std::exp(factor * square) *
         (std::isinf(x) || square > 1e5 ? 1 : 1 + factor * std::fma(x, x, -square));
}
inline Real density(Real x) { return density_at_zero * exp_of_square(x, -0.5); }

/// The Normal's hazard at a, less a, for a >= 3.
inline Real hazard_excess(Real a) {
  Real rest = 0;
  for (int k = 90; k > 0; --k) rest = k / (a + rest);
  return rest;
}

inline Real ndtr(Real x) {
  return x < -3 ? density(x) / (hazard_excess(-x) - x) : std::erfc(-x / root_two) / 2;
}
inline Real log_ndtr_slope(Real x) { return x < -3 ? hazard_excess(-x) - x : density(x) / ndtr(x); }
inline Real normal_shortfall(Real x) { return x < -3 ? hazard_excess(-x) : x + log_ndtr_slope(x); }
inline Real log_ndtr(Real x) {
  return x > 0 ? std::log1p(-ndtr(-x)) : std::log(density_at_zero / log_ndtr_slope(x)) - x * x / 2;
}
inline Real erfcx(Real x) {
  return x < 3 ? exp_of_square(x, 1) * std::erfc(x) : 2 * density_at_zero / log_ndtr_slope(-root_two * x);
}

inline Real erfinv(Real x) {
  if (std::abs(x) < 1) return boost::math::erf_inv(x);
  return std::abs(x) == 1 ? x * infinity : not_a_number;
}
inline Real ndtri(Real p) {
  if (p > 0 && p < 1) return -root_two * boost::math::erfc_inv(2 * p);
  return p < 0 ? not_a_number : erfinv(2 * p - 1);
}
inline Real ndtri_exp(Real y) {
  if (y > -0.5) return -ndtri(-std::expm1(y));
  if (y > -1) return root_two * erfinv(std::expm1((y + 0x1.62e42fefa39efp-1) + 2.319046813846299615e-17L));
  if (!std::isfinite(y) || y > -1000) return ndtri(std::exp(y));
  Real x = -std::sqrt(-2 * y);
  for (int step = 0; step < 5; ++step) x -= (log_ndtr(x) - y) / log_ndtr_slope(x);
  return x;
}

}  // namespace variate::reference
