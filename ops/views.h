#pragma once
// Picking and rearranging elements.

#include "variate/core/caller.h"

namespace variate {

/// Axis i of the result is axis perm[i] of x.
Expr transpose(const Expr& x, const Shape& perm);
/// Swaps the last two axes.
Expr matrix_transpose(const Expr& x);
/// Python's x[start:end:stride] along each listed axis. A stride is 1 by default, and may be negative.
Expr slice(const Expr& x, const Shape& axes, const Shape& starts, const Shape& ends,
           const Shape& strides = {});
/// The elements whose coordinate on axis2 is that on axis1 plus `offset`, along a new last axis.
Expr diagonal(const Expr& x, std::int64_t offset = 0, int axis1 = 0, int axis2 = 1);
/// The slices of x along `axis` that `index` lists. A negative index counts from the end, and one out of
/// range is an error at run time.
Expr gather(const Expr& x, const Expr& index, int axis = 0, Caller caller = Caller::here());
/// Like `gather`, with an index for each element. The two have one rank, and broadcast on the other axes.
Expr take_along_axis(const Expr& x, const Expr& index, int axis, Caller caller = Caller::here());

}  // namespace variate
