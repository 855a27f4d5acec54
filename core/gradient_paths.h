#pragma once

#include <functional>

#include "variate/core/expr.h"

namespace variate {

/// The nodes that a gradient of `roots` can reach. The walk lists a node for which `stop` holds, but does not
/// go on to its arguments.
Exprs reached_by_gradient(const Exprs& roots, const std::function<bool(const Expr&)>& stop = {});

/// For each of `sources`, whether a gradient of `roots` can reach it.
std::vector<bool> gradient_reaches(const Exprs& roots, const Exprs& sources);

}  // namespace variate
