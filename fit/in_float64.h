#pragma once

#include "variate/core/graph.h"

namespace variate {

/// The same graph, with float64 wherever it has float32. Nodes in `given` are replaced as it says, and other
/// inputs are converted as they are read.
Expr in_float64(const Expr& root, const NodeMap<Expr>& given);

}  // namespace variate
