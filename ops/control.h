#pragma once

#include <functional>

#include "variate/core/expr.h"

namespace variate {

/// Repeats `values = body(values)` while `condition(values)`, a single boolean, is true, and gives the last
/// values. The graph holds one copy of the body, which must keep each value's shape and dtype. A draw in
/// the body is fresh on every pass. No gradient flows through the loop: differentiating it is an error.
Exprs while_loop(const std::function<Expr(const Exprs&)>& condition,
                 const std::function<Exprs(const Exprs&)>& body, const Exprs& values);

}  // namespace variate
