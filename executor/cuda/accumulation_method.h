#pragma once
// How a GPU computes a member of kind `accumulate`. No method uses floating-point atomics.

#include "variate/executor/plan.h"

namespace variate::cuda {

/// The visited dimensions that the result keeps, and those that it reduces. Those of size 1 are in neither.
Shape kept_dims(const Node& node);
Shape reduced_dims(const Node& node);

/// Of a total, whatever the dtype.
inline constexpr std::int64_t total_bytes = 8;

enum class Method {
  /// Each row has its own totals, which teams of the block compute.
  in_row,
  /// Every row adds to the same totals. A block keeps its own, and a later kernel combines the blocks'.
  by_tiles,
  /// The same for one total, which each thread keeps in a register.
  to_one,
  /// No two elements meet, so each is written where it belongs.
  one_to_one,
  /// Only some rows meet. The terms go to memory, and later kernels reduce them.
  afterwards,
  /// An index says which meet; see device/scatter.h.
  scattered,
};

Method method_of(const Node& node, const Member& member, const Shape& rows);
/// Whether the loop's part in it is done one element at a time.
constexpr bool is_by_element(Method method) { return method != Method::in_row && method != Method::by_tiles; }
/// The memory that each block needs for its totals.
std::int64_t block_total_bytes(const Node& node, const Member& member, const Shape& rows,
                               const SizeRules& sizes);
/// Whether it is a scatter with too many terms and too many totals to compare each with each.
bool is_wide_scatter(const Value& value, const SizeRules& sizes);

}  // namespace variate::cuda
