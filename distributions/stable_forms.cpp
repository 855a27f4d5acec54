#include "variate/distributions/stable_forms.h"

#include <array>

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

// It is the integral of f'' under a triangle. Gauss's five-point rule for that has an error of about
// (u / 2)^10, and the difference one of a unit step over u. Each is used where it is the better.
Expr second_difference(const std::function<Expr(const Expr&)>& f,
                       const std::function<Expr(const Expr&)>& curvature, const Expr& u) {
  const auto pair = [&](double offset) { return curvature((1 - offset) * u) + curvature((1 + offset) * u); };
  const Expr mean = 0.417737003058103976 * curvature(u) + 0.23947324070545739 * pair(0.449920352459841963) +
                    0.0516582577654906218 * pair(0.821440599738381528);
  return where(u < (u.dtype() == DType::float32 ? 0.125 : 0.0625), u * (u * mean), f(2 * u) - 2 * f(u));
}

Expr log_hazard(const Expr& log_p, const Expr& log_q) {
  return where(log_p < log_negligible, log_p, log(-log_q));
}

Expr log_cdf_from_log_hazard(const Expr& log_h) {
  return where(log_h < log_negligible, log_h, log1mexp(-exp(log_h)));
}

}  // namespace variate
