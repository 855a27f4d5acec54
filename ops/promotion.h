#pragma once
// Which dtype operands meet in. Only `dtype` and `weak` of a Type matter here.

#include <span>

#include "variate/core/expr.h"

namespace variate {

/// Literals take the dtype of the tensors they meet, and integers and booleans that of a float. Two float
/// tensors of different dtypes are an error. With no typed float, a real number makes the result weak.
Type common_type(std::span<const Expr> values);
/// The same, but booleans count as integers.
Type common_number_type(std::span<const Expr> values);
/// The same, but always a float.
Type common_real_type(std::span<const Expr> values);

/// `x` in the dtype of `type`; `x` itself if it has that dtype.
Expr convert(const Expr& x, const Type& type);
void convert_all(std::span<Expr> values, const Type& type);

/// `x` if it is a float, and otherwise its values as weak floats.
Expr as_real(const Expr& x);
/// `x` if it is a float, and otherwise its values in int64.
Expr as_summand(const Expr& x);
/// An integer tensor or literal as int64. Anything else is an error.
Expr as_index(const Expr& x);

/// `x` in another dtype. A float becomes an integer by dropping its fraction; past the range it
/// saturates, and NaN becomes 0.
Expr cast(const Expr& x, DType dtype);

}  // namespace variate
