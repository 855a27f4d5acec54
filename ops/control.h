#pragma once
// Branches and loops. Their functions are called as the graph is built, and may use any value from outside.
// Both can be nested, and differentiated any number of times.

#include <functional>

#include "variate/core/expr.h"

namespace variate {

/// What `true_fn` gives if `pred`, a single boolean, is true, and otherwise what `false_fn` gives. Only that
/// branch runs, checks included. The two give the same shapes and dtypes, to which a literal adapts.
Exprs cond(const Expr& pred, const std::function<Exprs()>& true_fn, const std::function<Exprs()>& false_fn);
Expr cond(const Expr& pred, const std::function<Expr()>& true_fn, const std::function<Expr()>& false_fn);

/// Repeats `loop_vars = body(loop_vars)` while `cond(loop_vars)`, a single boolean, is true, and gives the
/// last values. The graph holds one copy of the body, and a draw in it is fresh on every pass.
///
/// The body must keep each value's shape and dtype. A value that starts as a literal takes those that the
/// body gives it, and is int64 for as long as it stays whole.
Exprs while_loop(const std::function<Expr(const Exprs&)>& cond,
                 const std::function<Exprs(const Exprs&)>& body, const Exprs& loop_vars);

}  // namespace variate
