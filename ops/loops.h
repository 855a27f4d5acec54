#pragma once
// The two ops of kind `loop`. The parameters of each of their subgraphs are the node's arguments, and on
// pass t, counted from 0, its draws are keyed by t.
//
// while_loop(flag, carried..., captured...)
//   While the flag is true, "body" gives the next flag and carried values. The node gives the last of them,
//   and then the number of passes.
//
// reverse_loop(passes, carried..., state..., captured...)
//   "body" takes the state from each pass to the next. From the last pass to the first, "backward" sees that
//   pass's state and gives the next carried values, in which it is linear. The node gives the last of them.

#include "variate/core/subgraph.h"

namespace variate {

/// The carried values that a `while_loop` ends with.
Exprs run_while(Subgraph body, Exprs args);

Exprs run_in_reverse(Subgraph body, Subgraph backward, Exprs args);

// The derivatives of each op are made of the two, so there is no limit to their order.
Exprs while_loop_grad(const Backward& backward);
Exprs while_loop_grad_of_sources(const Backward& backward, const Exprs& sources);
Exprs reverse_loop_grad(const Backward& backward);

}  // namespace variate
