#include "variate/distributions/families/wishart.h"

#include "variate/distributions/matrices.h"
#include "variate/distributions/transforms/vector.h"
#include "variate/ops/gamma.h"

namespace variate {

void WishartLaw::prepare() {
  scale_tril = scale_tril_from(covariance_matrix, precision_matrix, scale_tril);
  if (!covariance_matrix.defined()) covariance_matrix = times_own_transpose(scale_tril);
}

Expr WishartLaw::log_volume(const Expr& log_diagonal) const {
  return sum(ln2 + (n() - 1 - row()) * log_diagonal, -1) + (n() + 1) * log_det_of_lower(scale_tril);
}

Expr WishartLaw::log_prob(const Expr& x) const {
  // A draw brings its factor along, and is inside even where the product has rounded to a singular matrix.
  const CholeskyProductTransform product;
  const Expr outside = product.produced(x) ? Expr() : Support(support).excludes(x);
  const Expr a = solve_lower(scale_tril, product.inverse(x)), d = diagonal_of(a), log_d = log(d);
  const Expr on_diagonal = log_gamma_density(shapes(), square(d) / 2, 2 * log_d - ln2);
  const Expr below = -0.5 * sum_of_squares(tril(a, -1)) - n() * (n() - 1) / 2 * log_sqrt_two_pi;
  return masked(outside, -infinity, sum(on_diagonal, -1) + below - log_volume(log_d));
}

Expr WishartLaw::rsample(Noise& noise) const {
  return CholeskyProductTransform().forward(matmul(scale_tril, bartlett_factor(noise, shapes())));
}

Expr WishartLaw::variance() const {
  const Expr d = diagonal_of(covariance_matrix);
  return per_event(df, 2) * (square(covariance_matrix) + as_column(d) * unsqueeze(d, -2));
}

Expr WishartLaw::entropy() const {
  const Expr below = n() * (n() - 1) / 2 * (0.5 + log_sqrt_two_pi);
  return sum(gamma_entropy(shapes()), -1) + below + log_volume((digamma(shapes()) + ln2) / 2);
}

Expr WishartLaw::kl_divergence(const WishartLaw& q) const {
  const Expr m = solve_lower(q.scale_tril, scale_tril), r = square(diagonal_of(m));
  const Expr on_diagonal = gamma_kl(shapes(), 1, q.shapes(), r) + row() * deviance(1, r) / 2;
  return sum(on_diagonal, -1) + df / 2 * sum_of_squares(tril(m, -1));
}

}  // namespace variate
