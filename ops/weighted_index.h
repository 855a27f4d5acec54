#pragma once

#include "variate/core/expr.h"

namespace variate {

/// The first position, along the last axis of `weights`, at which their running sum reaches `share` of their
/// total, in int64. For a share above 0 it is never that of a weight of 0. The rows of weights broadcast
/// against `share`, and many shares of one row cost a binary search each.
Expr weighted_index(const Expr& weights, const Expr& share);

}  // namespace variate
