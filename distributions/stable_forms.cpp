#include "variate/distributions/stable_forms.h"

#include <array>
#include <cmath>

#include "variate/ops/gamma.h"

namespace variate {
namespace {

// Within this reach of 0, so many terms give a series and its first two derivatives to float64's precision.
constexpr double series_reach = 1.0 / 32;
constexpr int series_terms = 12;

/// Below this logarithm, p and H are the same number.
constexpr double log_negligible = -40;

/// The power series that starts at 1, and whose nth coefficient is ratio(n) times the one before.
Expr series(const Expr& u, double (*ratio)(double n)) {
  std::array<double, series_terms> coefficients{1};
  for (int n = 1; n < series_terms; ++n) coefficients[n] = coefficients[n - 1] * ratio(n);
  Expr total = coefficients.back();
  for (int n = series_terms - 2; n >= 0; --n) total = total * u + coefficients[n];
  return total;
}

}  // namespace

Expr log1p_over(const Expr& c, const Expr& x) {
  const Expr u = strong_multiply(c, x);
  return where(abs(u) < series_reach, x * series(u, [](double n) { return -n / (n + 1); }), log1p(u) / c);
}

Expr expm1_over(const Expr& c, const Expr& x) {
  const Expr u = strong_multiply(c, x);
  return where(abs(u) < series_reach, x * series(u, [](double n) { return 1 / (n + 1); }), expm1(u) / c);
}

// Far out, where x² could overflow, it is 2 log(1 + |x|).
Expr log1p_square(const Expr& x) {
  const Expr distance = abs(x), is_far = distance > 0x1p60;
  return where(is_far, 2.0, 1.0) * log1p(where(is_far, distance, square(x)));
}

Expr power_at_zero(const Expr& x, const Expr& y) {
  return strong_multiply(x, where(y < 1, infinity, where(y == 1, 1.0, 0.0)));
}

// It is the integral of ψ' under a triangle. Gauss's three-point rule for that has an error of (step / x)^6,
// and the differences one of a unit step over step / x. Each is used where it is the better.
Expr lgamma_second_difference(const Expr& x, const Expr& step) {
  const Expr middle = x + step, offset = std::sqrt(0.4) * step;
  const Expr curvature =
      (14 * trigamma(middle) + 5 * (trigamma(middle - offset) + trigamma(middle + offset))) / 24;
  return where(step < std::pow(unit_step(middle.dtype()), 1.0 / 7) * x, step * (step * curvature),
               lgamma_difference(middle, step) - lgamma_difference(x, step));
}

Expr log_hazard(const Expr& log_p, const Expr& log_q) {
  return where(log_p < log_negligible, log_p, log(-log_q));
}

Expr log_cdf_from_log_hazard(const Expr& log_h) {
  return where(log_h < log_negligible, log_h, log1mexp(-exp(log_h)));
}

}  // namespace variate
