#pragma once
// Along which leading dimensions a node's work can be cut into rows. Unit dimensions are left out throughout.

#include "variate/core/expr.h"

namespace variate {

/// The shape whose elements a node visits.
Shape visited_shape(const Node& node);

/// Whether this operand is read element by element as the node visits its shape.
bool is_streamed(const Node& node, std::size_t operand);

/// The leading dimensions that two lists share.
Shape common_prefix(const Shape& a, const Shape& b);

/// See `RowsOp::sums_rows`.
bool sums_rows(const Node& node);

/// All the dimensions that the node can be cut along, when its operands are in memory.
Shape splittable_dims(const Node& node);

/// For a strided op: the leading dimensions along which each row touches only the same row of the tensor
/// that it reads from or accumulates into.
Shape row_local_dims(const Node& node);

/// For a read: the leading dimensions along which every row is the same.
Shape repeated_dims(const Node& node);

/// Whether a row of the node needs only the same row of this operand, for any cut within `splittable_dims`.
bool follows_rows(const Node& node, std::size_t operand);

}  // namespace variate
