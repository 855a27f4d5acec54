#include "variate/distributions/matrices.h"

#include "variate/core/fail.h"
#include "variate/distributions/standard_gamma.h"

namespace variate {
namespace {

Expr rotated_half_turn(const Expr& x) {
  constexpr std::int64_t before_first = -std::numeric_limits<std::int64_t>::max();
  return slice(x, {-2, -1}, {-1, -1}, {before_first, before_first}, {-1, -1});
}

}  // namespace

Expr scale_tril_from(const Expr& covariance, const Expr& precision, const Expr& scale_tril) {
  const Expr& given = covariance.defined() ? covariance : precision.defined() ? precision : scale_tril;
  expect_square(given);
  if (covariance.defined()) return cholesky_or_nan(covariance);
  if (scale_tril.defined()) return tril(scale_tril);
  // Factored from its last row up, the precision is U Uᵀ, so the covariance is U⁻ᵀ U⁻¹.
  return inverse_of_lower(matrix_transpose(rotated_half_turn(cholesky_or_nan(rotated_half_turn(precision)))));
}

Expr bartlett_factor(Noise& noise, const Expr& shapes) {
  const Expr below = noise.normal();
  noise.set_like(diagonal_of(noise.like()));
  const Expr on_diagonal = exp((log_gamma_rsample(noise, shapes) + ln2) / 2);
  return where(diagonal_mask(below), as_column(on_diagonal), tril(below));
}

Expr like_columns(const Expr& matrices, const Expr& vectors) {
  const Expr columns = sum(matrices, -1);
  return after(columns, {matmul(matrices, as_column(widened(vectors, columns)), true)});
}

void expect_square(const Expr& x) {
  if (!may_equal(x.shape().back(), x.shape()[x.rank() - 2]))
    fail("the shape is {}, expected square matrices", x.shape());
}

void expect_vectors_for(std::string_view name, const Expr& vectors, const Expr& matrices) {
  const std::int64_t size = vectors.shape().back(), rows = matrices.shape()[matrices.rank() - 2];
  if (size != 1 && !may_equal(size, rows))
    fail("{} has shape {}, but the matrices have {} rows", name, vectors.shape(), rows);
}

}  // namespace variate
