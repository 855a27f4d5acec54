#pragma once

#include "variate/core/caller.h"

namespace variate {

/// NumPy's matmul: leading axes are a batch that broadcasts, and a vector stands for a row on the left and
/// a column on the right. The flags transpose the last two axes of a matrix first.
Expr matmul(const Expr& x, const Expr& y, bool transpose_x = false, bool transpose_y = false,
            Caller caller = Caller::here());

/// The same for a gradient rule: a term with a factor of 0 is 0, even against infinity or NaN.
Expr strong_matmul(const Expr& x, const Expr& y, bool transpose_x = false, bool transpose_y = false);
/// The strong product x yᵀ, summed over the batch to the shape of `like`. If `like` is one matrix, x and y
/// must have the same batch.
Expr sum_outer_like(const Expr& x, const Expr& y, const Expr& like);

/// For a pass, once every size is known: the node that a back end runs. x has the result's batch, and y has
/// it too or is one matrix.
Expr dense_product(const Expr& x, const Expr& y, bool transpose_x, bool transpose_y, bool strong);
bool is_dense_product(const Expr& x);

}  // namespace variate
