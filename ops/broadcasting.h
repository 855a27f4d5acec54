#pragma once
// Widening a tensor, and its adjoint. An argument named `like` lends only its shape: it is never computed.

#include "variate/core/caller.h"

namespace variate {

/// `x` repeated to `shape`, in which -1 keeps the dimension of x.
Expr broadcast_to(const Expr& x, const Shape& shape, Caller caller = Caller::here());
/// `x` repeated to the shape that it and `like` broadcast to.
Expr broadcast_like(const Expr& x, const Expr& like);
/// `x` summed over the axes along which `like` would be broadcast to it.
Expr sum_like(const Expr& x, const Expr& like);

/// `value` in every element.
Expr full(const Shape& shape, const Expr& value, DType dtype = DType::float32);

/// What a broadcast widens; any other node as it is.
Expr before_broadcast(const Expr& x);

/// The strides at which a dense tensor of shape `from` is read when it is broadcast to `rank` dimensions.
Shape broadcast_strides(const Shape& from, int rank);

}  // namespace variate
