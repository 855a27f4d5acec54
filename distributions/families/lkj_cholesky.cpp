#include "variate/distributions/families/lkj_cholesky.h"

#include <cmath>

#include "variate/core/fail.h"
#include "variate/distributions/matrices.h"
#include "variate/ops/gamma.h"

namespace variate {

void LKJCholeskyLaw::prepare() const {
  if (dim < 2) fail("dim is {}, expected 2 or more", dim);
}

Expr LKJCholeskyLaw::log_normalizers() const {
  return halves(1) * std::log(pi) - lgamma_difference(shapes(1), halves(1));
}

Expr LKJCholeskyLaw::log_prob(const Expr& x) const {
  const Expr d = slice(diagonal_of(x), {-1}, {1}, {dim});
  return sum(2 * (shapes(1) - 1) * log(d), -1) - sum(log_normalizers(), -1);
}

/// The correlation matrix of a standard Wishart draw.
Expr LKJCholeskyLaw::rsample(Noise& noise) const {
  const Expr a = bartlett_factor(noise, shapes(0));
  return a / sqrt(sum(square(a), -1, true));
}

Expr LKJCholeskyLaw::log_mean_over_rms() const {
  // lgamma(a + 1/2) - lgamma(a) - log(a) / 2, which goes to 0 as a grows.
  const auto excess = [](const Expr& a) {
    return a * log1pmx(0.5 / a) + (stirling_remainder(a + 0.5) - stirling_remainder(a));
  };
  return excess(shapes(0)) - excess(shapes(0) + halves(0));
}

Expr LKJCholeskyLaw::mean() const { return diagonal_matrix(sqrt(mean_square()) * exp(log_mean_over_rms())); }

Expr LKJCholeskyLaw::mode() const {
  return where(per_event(concentration, 2) >= 1, as_real(diagonal_mask(like())), not_a_number);
}

Expr LKJCholeskyLaw::variance() const {
  const Expr below = widened(per_event(1 / (2 * concentration + (dim - 1)), 2), like());
  return tril(below, -1) + diagonal_matrix(mean_square() * abs(expm1(2 * log_mean_over_rms())));
}

Expr LKJCholeskyLaw::entropy() const {
  return sum(log_normalizers() + (shapes(1) - 1) * digamma_difference(shapes(1), halves(1)), -1);
}

Expr LKJCholeskyLaw::kl_divergence(const LKJCholeskyLaw& q) const {
  return sum(beta_kl(shapes(1), halves(1), q.shapes(1), halves(1)), -1);
}

}  // namespace variate
