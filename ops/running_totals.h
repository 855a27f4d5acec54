#pragma once
// The carried values of a `reverse_loop` that its passes only add to: the gradients of what the loop
// captured.

#include "variate/core/subgraph.h"

namespace variate {

/// For each carried value of the node.
std::vector<bool> are_running_totals(const Node& reverse_loop);

/// The gradient of `gather(series, t)` is as long as the series, so adding one on every pass would take
/// quadratic time. Here such passes only note what they would add and where, and many notes are added at
/// once.
struct DeferredScatters {
  explicit DeferredScatters(const Node& reverse_loop);

  /// The node's carried arguments, by which of the two subgraphs gives their next values.
  std::vector<std::size_t> of_each_pass, deferred;
  /// Takes the place of "backward". After the carried values, it gives the notes.
  Subgraph each_pass;
  /// Takes the node's arguments, each note with a first axis for the passes, and how many of those are
  /// filled.
  Subgraph add_notes;
};

}  // namespace variate
