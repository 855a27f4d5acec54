#include "variate/executor/row_split.h"

#include "variate/ops/kinds.h"

namespace variate {
namespace {

/// The leading dimensions that a strided op visits, for as long as `holds(position, dim, stride)`.
template <class Condition>
Shape leading_dims(const Node& node, Condition holds) {
  const Shape visited = visited_shape(node);
  const Layout layout =
      static_cast<const StridedOp&>(node.op).layout(arg_types(node), node.type.shape, node.attrs);
  Shape dims;
  for (int axis = 0; axis < visited.rank(); ++axis) {
    if (visited[axis] == 1) continue;
    if (!holds(dims.rank(), visited[axis], layout.strides[axis])) break;
    dims.push_back(visited[axis]);
  }
  return dims;
}

}  // namespace

Shape visited_shape(const Node& node) {
  if (node.op.kind == Kind::check) return broadcast(node.args[0].shape(), node.args[1].shape());
  return node.op.kind == Kind::accumulate || sums_rows(node) ? node.args[0].shape() : node.type.shape;
}

bool is_streamed(const Node& node, std::size_t operand) {
  switch (node.op.kind) {
    case Kind::elementwise:
    case Kind::draw: return node.args[operand].shape().size() != 1;
    case Kind::check:
    case Kind::accumulate: return true;
    case Kind::read: return operand > 0;
    default: return false;
  }
}

Shape common_prefix(const Shape& a, const Shape& b) {
  return a.head(static_cast<int>(std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin()));
}

bool sums_rows(const Node& node) {
  return node.op.kind == Kind::rows && static_cast<const RowsOp&>(node.op).sums_rows();
}

Shape splittable_dims(const Node& node) {
  if (node.op.kind != Kind::rows) return visited_shape(node).squeezed();
  const int rank = static_cast<const RowsOp&>(node.op).row_rank(arg_types(node), node.type.shape, node.attrs);
  return visited_shape(node).head(rank).squeezed();
}

Shape row_local_dims(const Node& node) {
  const Shape other = (node.op.kind == Kind::read ? node.args[0].shape() : node.type.shape).squeezed();
  const Shape strides = dense_strides(other);
  return leading_dims(node, [&](int position, std::int64_t dim, std::int64_t stride) {
    return position < other.rank() && dim == other[position] && stride == strides[position];
  });
}

Shape repeated_dims(const Node& node) {
  if (node.op.operand_count(node) > 1) return {};
  return leading_dims(
      node, [](int /*position*/, std::int64_t /*dim*/, std::int64_t stride) { return stride == 0; });
}

bool follows_rows(const Node& node, std::size_t operand) {
  if (node.op.kind != Kind::rows) return is_streamed(node, operand);
  // The parts of a join all have its rows, and listing every type for each would take quadratic time.
  if (node.op.signature.variadic) return true;
  return static_cast<const RowsOp&>(node.op).splits(arg_types(node), node.attrs, operand);
}

}  // namespace variate
