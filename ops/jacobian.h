#pragma once
// Whole matrices of derivatives. They are ordinary nodes, and can be differentiated again.

#include "variate/core/expr.h"

namespace variate {

/// The slope of each element of `y` in each of `x`, in the shape of y followed by that of x. It takes one
/// sweep for each element of the smaller of the two, which must have a fixed size of at most 1,024.
Expr jacobian(const Expr& y, const Expr& x);

/// The second derivatives of the sum of `target`, in the shape of `x` twice over.
Expr hessian(const Expr& target, const Expr& x);

}  // namespace variate
