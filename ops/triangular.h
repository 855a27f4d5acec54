#pragma once
// Triangular matrices. The last two axes hold a matrix, and those before them are a batch that broadcasts.

#include "variate/core/caller.h"

namespace variate {

/// The lower-triangular L with L Lᵀ = x, or with `upper` its transpose. Only that triangle of x is read, and
/// the gradient is symmetric. A matrix that is not positive definite is an error at run time.
Expr cholesky(const Expr& x, bool upper = false, Caller caller = Caller::here());
/// The lower factor without that error: from the first pivot that fails, its diagonal is NaN.
Expr cholesky_or_nan(const Expr& x);

/// The z with x z = y, or xᵀ z = y with `transpose`. Only the upper or the lower triangle of x is read, and
/// with `unitriangular` its diagonal counts as 1. A 0 on the diagonal gives what a division by 0 does.
Expr triangular_solve(const Expr& x, const Expr& y, bool upper = true, bool transpose = false,
                      bool unitriangular = false, Caller caller = Caller::here());

/// x with zeros above, or below, the main diagonal moved up by `diagonal`.
Expr tril(const Expr& x, std::int64_t diagonal = 0);
Expr triu(const Expr& x, std::int64_t diagonal = 0);
/// A mask of the main diagonal of one of the matrices of `like`, which is never computed.
Expr diagonal_mask(const Expr& like);

}  // namespace variate
