#pragma once
// Changing a tensor's shape, and turning shapes into values. `like` lends only its shape.

#include "variate/core/caller.h"
#include "variate/ops/axes.h"

namespace variate {

/// One dimension may be -1, to take what is left. As in Paddle, 0 keeps the dimension that x has there.
Expr reshape(const Expr& x, const Shape& shape, Caller caller = Caller::here());
Expr reshape_like(const Expr& x, const Expr& like);
/// Drops axes of size 1; by default, all that are declared so.
Expr squeeze(const Expr& x, const Axes& axis = {});
/// Adds axes of size 1, at these positions of the result.
Expr unsqueeze(const Expr& x, const Axes& axis);

/// The product of these dimensions of `like`, as a literal.
Expr size(const Expr& like, const Axes& axis = {});
/// The same for a simplification. A plan is reused at other sizes, so it must not hold them as numbers.
Expr planned_size(const Shape& shape, const Axes& axis);
/// 0, 1, 2 ... in int64, as many as `like` has along `axis`.
Expr iota(const Expr& like, int axis);
/// start, start + step ... up to but without `end`.
Expr arange(double start, double end, double step = 1, DType dtype = DType::int64);

}  // namespace variate
