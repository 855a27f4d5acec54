#pragma once
// Along which axes a node can be computed in independent pieces.

#include <vector>

#include "variate/core/expr.h"

namespace variate::sharding {

inline constexpr int no_axis = -1;

/// A piece of the result needs just the matching piece of each argument. An argument with no axis is needed
/// whole. With no axis in the result, each piece gives a part of a reduction, or makes a part of a check.
struct Way {
  int result = no_axis;
  std::vector<int> args;
  /// The axis among the elements that the node visits, which a fault's position counts.
  int visited = no_axis;
};

/// Every size must be known. An axis of size 0 or 1 is never cut.
std::vector<Way> ways_to_cut(const Node& node);

}  // namespace variate::sharding
