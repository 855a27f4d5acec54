#pragma once
// The planner's first pass, from graph to graph.

#include "variate/core/subgraph.h"
#include "variate/executor/sizes.h"

namespace variate {

/// A graph whose sizes are all known.
struct Graph {
  Exprs inputs;
  Exprs outputs;
  /// Checks that must run although no output is computed from them.
  Exprs checks;

  Exprs roots() const { return joined(checks, outputs); }
};

class Simplifier;

/// Gives the inputs these shapes, and lowers the ops that were waiting for them. Keeps only what the
/// results depend on, and fills in `rules`. A simplifier takes each node as it comes, which spares a walk.
Graph specialize(const Subgraph& graph, std::span<const Shape> input_shapes, SizeRules& rules,
                 Simplifier* simplifier = nullptr);

}  // namespace variate
