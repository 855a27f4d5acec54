#pragma once
// The derivatives that `gradients` and the rules of loops are made of. Throughout, an undefined Expr is 0.

#include <unordered_set>

#include "variate/core/op.h"

namespace variate {

using NodeSet = std::unordered_set<const Node*>;

/// The sources, and the nodes of a topological order from which a gradient can flow back to one.
NodeSet active_nodes(const Exprs& order, const Exprs& sources);

/// Reverse mode: the gradient by each source of the sum of `weights[i] * targets[i]`.
Exprs pull_back(const Exprs& targets, const Exprs& weights, const Exprs& sources);

/// Forward mode: for each direction, which moves each source, how each value moves. Ops need no rule for
/// this, since it is the transpose of `pull_back`, which is linear in its weights.
std::vector<Exprs> push_forward(const Exprs& values, const Exprs& sources,
                                const std::vector<Exprs>& directions);

/// An op whose reverse mode costs enough that it may rather go forward from the sources.
class ForwardModeOp : public Op {
 public:
  using Op::Op;
  /// All that the node adds to the gradient of each source; an empty list to have `grad` called instead.
  virtual Exprs grad_of_sources(const Backward& backward, const Exprs& sources) const = 0;
};

}  // namespace variate
