#pragma once

#include "variate/core/caller.h"

namespace variate {

/// Joins tensors along an axis that they have. Their other dimensions must be equal.
Expr concat(const Exprs& parts, int axis = 0, Caller caller = Caller::here());
/// Joins tensors of one shape along a new axis.
Expr stack(const Exprs& parts, int axis = 0, Caller caller = Caller::here());

}  // namespace variate
