#pragma once
// Reductions over some axes, by default all. With `keepdim` the reduced axes stay, with size 1.

#include "variate/core/expr.h"
#include "variate/ops/axes.h"

namespace variate {

/// Partial sums are carried in float64, so a float32 sum of any length keeps float32's accuracy.
/// Integers and booleans sum to int64.
Expr sum(const Expr& x, const Axes& axis = {}, bool keepdim = false);
Expr prod(const Expr& x, const Axes& axis = {}, bool keepdim = false);
/// NaN if any element is, and -inf over no floats. Ties share the gradient equally.
Expr max(const Expr& x, const Axes& axis = {}, bool keepdim = false);
Expr min(const Expr& x, const Axes& axis = {}, bool keepdim = false);
Expr any(const Expr& x, const Axes& axis = {}, bool keepdim = false);
Expr all(const Expr& x, const Axes& axis = {}, bool keepdim = false);

/// The running sum along an axis, from its end if `reverse`. It is carried in float64 too.
Expr cumsum(const Expr& x, int axis, bool reverse = false);

}  // namespace variate
