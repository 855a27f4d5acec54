#include "variate/executor/cuda/accumulation_method.h"

#include "variate/executor/cuda/strided_code.h"
#include "variate/ops/patterns.h"

namespace variate::cuda {
namespace {

Shape dims_that_are(bool kept, const Node& node) {
  const Shape visited = visited_shape(node), strides = planned_layout(node).strides;
  Shape dims;
  for (int axis = 0; axis < visited.rank(); ++axis) {
    if (visited[axis] != 1 && (strides[axis] != 0) == kept) dims.push_back(visited[axis]);
  }
  return dims;
}

/// Whether each of the first `count` axes that are not of size 1 is reduced.
bool reduces_leading(const Node& node, int count) {
  const Shape visited = visited_shape(node), strides = planned_layout(node).strides;
  for (int axis = 0; count > 0; ++axis) {
    if (visited[axis] == 1) continue;
    if (strides[axis] != 0) return false;
    --count;
  }
  return true;
}

}  // namespace

Shape kept_dims(const Node& node) { return dims_that_are(true, node); }
Shape reduced_dims(const Node& node) { return dims_that_are(false, node); }

Method method_of(const Node& node, const Member& member, const Shape& rows) {
  if (!member.crosses_rows) return Method::in_row;
  if (has_index(node)) return Method::scattered;
  if (visited_shape(node).size() == 0 || reduced_dims(node).empty()) return Method::one_to_one;
  if (kept_dims(node).empty()) return Method::to_one;
  return reduces_leading(node, rows.rank()) ? Method::by_tiles : Method::afterwards;
}

std::int64_t block_total_bytes(const Node& node, const Member& member, const Shape& rows,
                               const SizeRules& sizes) {
  const Method method = method_of(node, member, rows);
  const bool has_totals = method == Method::by_tiles || method == Method::to_one;
  return has_totals ? sizes.bound(kept_dims(node)) * total_bytes : 0;
}

bool is_wide_scatter(const Value& value, const SizeRules& sizes) {
  constexpr std::int64_t most_compared = 32;
  const Node& node = *value.node.node();
  return is_scatter(value.node) && sizes.bound(reduced_dims(node)) > most_compared &&
         sizes.bound({planned_layout(node).index_limit}) > most_compared;
}

}  // namespace variate::cuda
