#include "variate/executor/sharding/ways.h"

#include "variate/executor/row_split.h"
#include "variate/ops/kinds.h"

namespace variate::sharding {
namespace {

/// The axis of `shape` that lines up with an axis of `wide`, unless it is broadcast along that.
int aligned_axis(const Shape& shape, const Shape& wide, int axis) {
  const int own = axis - (wide.rank() - shape.rank());
  return axis != no_axis && own >= 0 && shape[own] == wide[axis] ? own : no_axis;
}

/// Every argument broadcasts to `wide`.
Way aligned_way(const Node& node, const Shape& wide, int axis) {
  Way way{axis, {}, axis};
  for (const Expr& arg : node.args) way.args.push_back(aligned_axis(arg.shape(), wide, axis));
  return way;
}

/// The axis of `shape` for which `holds`.
template <class Condition>
int find_axis(const Shape& shape, const Condition& holds) {
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] > 1 && holds(axis)) return axis;
  }
  return no_axis;
}

/// An axis survives a reshape if the same number of blocks comes before it.
std::optional<Way> reshape_way(const Node& node, int axis) {
  const Shape &from = node.args[0].shape(), &to = node.type.shape;
  const int source = find_axis(from, [&](int own) { return from.head(own).size() == to.head(axis).size(); });
  if (source == no_axis) return {};
  Way way{axis, std::vector(node.args.size(), no_axis), axis};
  way.args[0] = source;
  return way;
}

/// A visited axis must stay put in the partner, or run along all of one of its axes.
std::optional<Way> strided_way(const Node& node, int axis) {
  const bool reads = node.op.kind == Kind::read;
  const Shape visited = visited_shape(node), &partner = reads ? node.args[0].shape() : node.type.shape;
  const auto& op = static_cast<const StridedOp&>(node.op);
  const std::int64_t stride = op.layout(arg_types(node), node.type.shape, node.attrs).strides[axis];
  const Shape strides = dense_strides(partner);
  const int along =
      find_axis(partner, [&](int own) { return strides[own] == stride && partner[own] == visited[axis]; });
  if (along == no_axis && stride != 0) return {};
  Way way = aligned_way(node, visited, axis);
  (reads ? way.args[0] : way.result) = along;
  for (std::size_t like = op.operand_count(node); like < node.args.size(); ++like)
    way.args[like] = aligned_axis(node.args[like].shape(), node.type.shape, way.result);
  return way;
}

std::optional<Way> rows_way(const Node& node, int axis) {
  const auto& op = static_cast<const RowsOp&>(node.op);
  const std::vector<Type> types = arg_types(node);
  const std::optional<std::vector<int>> axes = op.axes_along(types, node.type.shape, node.attrs, axis);
  if (!axes) return {};
  Way way{axis, *axes, axis};
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (way.args[i] < 0 || types[i].shape[way.args[i]] == 1) way.args[i] = no_axis;
  }
  return way;
}

std::optional<Way> way_along(const Node& node, const Shape& visited, int axis) {
  switch (node.op.kind) {
    case Kind::elementwise:
    case Kind::draw: return aligned_way(node, visited, axis);
    case Kind::check: return Way{no_axis, aligned_way(node, visited, axis).args, axis};
    case Kind::reshape: return reshape_way(node, axis);
    case Kind::read:
    case Kind::accumulate: return strided_way(node, axis);
    case Kind::rows: return rows_way(node, axis);
    default: return {};
  }
}

}  // namespace

std::vector<Way> ways_to_cut(const Node& node) {
  std::vector<Way> ways;
  const Shape visited = visited_shape(node);
  for (int axis = 0; axis < visited.rank(); ++axis) {
    if (visited[axis] <= 1) continue;
    if (std::optional<Way> way = way_along(node, visited, axis)) ways.push_back(std::move(*way));
  }
  if (node.op.kind == Kind::rows) {
    std::vector<int> summed = static_cast<const RowsOp&>(node.op).summed_axes(arg_types(node), node.attrs);
    if (!summed.empty() && node.args[0].shape()[summed[0]] > 1) ways.push_back({no_axis, std::move(summed)});
  }
  return ways;
}

}  // namespace variate::sharding
