#pragma once
// The vocabulary of the families and transforms that work on vectors and matrices.

#include <string_view>

#include "variate/distributions/formula.h"
#include "variate/ops/matmul.h"
#include "variate/ops/triangular.h"
#include "variate/ops/views.h"

namespace variate {

inline Expr as_column(const Expr& vectors) { return unsqueeze(vectors, -1); }
inline Expr diagonal_of(const Expr& x) { return diagonal(x, 0, -2, -1); }
inline Expr times_vector(const Expr& x, const Expr& vectors) {
  return squeeze(matmul(x, as_column(vectors)), -1);
}
inline Expr times_own_transpose(const Expr& x) { return matmul(x, x, false, true); }
inline Expr sum_of_squares(const Expr& x) { return sum_event(square(x), 2); }

// For a lower-triangular L.
/// L⁻¹ x.
inline Expr solve_lower(const Expr& lower, const Expr& x) { return triangular_solve(lower, x, false); }
inline Expr inverse_of_lower(const Expr& lower) { return solve_lower(lower, diagonal_mask(lower)); }
/// log det L, which is half that of L Lᵀ.
inline Expr log_det_of_lower(const Expr& lower) { return sum(log(diagonal_of(lower)), -1); }

/// The Cholesky factor of a covariance, from whichever of the three is defined.
Expr scale_tril_from(const Expr& covariance, const Expr& precision, const Expr& scale_tril);

/// Bartlett's draw of the Cholesky factor of a standard Wishart matrix, in the shape of `noise`. The squares
/// of its diagonal are 2 Gamma(shapes), and the entries below are standard Normal.
Expr bartlett_factor(Noise& noise, const Expr& shapes);

/// Never computed: it has the shape of the matrices' columns, and fails once the vectors are fed with another
/// size.
Expr like_columns(const Expr& matrices, const Expr& vectors);

// Each throws as the graph is built.
void expect_square(const Expr& x);
/// The vectors must have one element for each row of the matrices, or one for all.
void expect_vectors_for(std::string_view name, const Expr& vectors, const Expr& matrices);

}  // namespace variate
