#pragma once

#include "variate/core/subgraph.h"

namespace variate::sharding {

/// What one machine computes between two exchanges.
struct Phase {
  Exprs results;
  Exprs checks;
  /// For each result, the value that it becomes for later phases: an exchange, or the result of a loop.
  /// The last phase has none, since its results are the graph's.
  Exprs handed_on;
};

/// A local graph, cut at its exchanges. Large values are computed again by each phase that needs them. Only
/// those of loops are kept.
struct Phases {
  explicit Phases(const Subgraph& graph);

  /// The graph's own, then one for each value that is handed on, in order.
  Exprs params;
  std::vector<Phase> phases;
};

}  // namespace variate::sharding
