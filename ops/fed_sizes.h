#pragma once
// Dimensions that are fed as numbers, such as how many paths a simulation draws.

#include "variate/core/expr.h"

namespace variate {

/// Declares an input of the current Program that is fed a whole number, 0 or more. The result is that
/// number as a literal, and `replicate` makes a dimension of it. A Function keeps the one it was compiled
/// for.
Expr data_size(const std::string& name);

/// `x` repeated `count` times along a new first axis. The count is a whole literal, a `data_size`, or the
/// `size` of one axis of a tensor.
Expr replicate(const Expr& x, const Expr& count);

/// A size n reaches the planner as an int64 tensor of shape [n, 0], which takes no memory.
inline bool is_size_input(const Expr& input) {
  return input.rank() == 2 && input.shape() == Shape{dynamic, 0} && input.dtype() == DType::int64;
}
/// That shape, from the feed.
Shape size_input_shape(const Tensor& fed);

}  // namespace variate
