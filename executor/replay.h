#pragma once
// Computing the small graphs of dynamic mode. A loop builds the same graphs again and again on new values, so
// each is planned once for its structure, with its constants as feeds.

#include "variate/core/expr.h"

namespace variate {

/// The constant that holds the value of x, if x needs no computing. Null otherwise.
using StoredValue = const Expr* (*)(const Expr& x);

/// Whether this node is an input, or a draw that is fresh on each run.
bool is_set_by_a_run(const Expr& x);

/// The values of `roots`, none of which may depend on a node that a run sets. Any thread may call it.
std::vector<Tensor> replay(const Exprs& roots, StoredValue stored);

}  // namespace variate
