#pragma once
// Computing the small graphs of dynamic mode. A loop builds the same graphs again and again on new values, so
// each is planned once for its structure, with its constants as feeds.

#include "variate/core/expr.h"

namespace variate::python {

/// The constant that holds the value of x, if x needs no computing. Null otherwise.
using StoredValue = const Expr* (*)(const Expr& x);

/// Whether this node is an input, or a draw that is fresh on each run.
bool is_set_by_a_run(const Expr& x);

/// The values of `roots`. The caller holds the GIL, which guards the plans and is released as they run.
std::vector<Tensor> replay(const Exprs& roots, StoredValue stored);

}  // namespace variate::python
