#pragma once
// Statistics along axes, made of the plain reductions.

#include "variate/core/expr.h"
#include "variate/ops/axes.h"

namespace variate {

Expr mean(const Expr& x, const Axes& axis = {}, bool keepdim = false);
/// As in Paddle, the divisor is n - 1 unless `unbiased` is false.
Expr var(const Expr& x, const Axes& axis = {}, bool unbiased = true, bool keepdim = false);
/// The op `std`, under a name that C++ allows.
Expr stddev(const Expr& x, const Axes& axis = {}, bool unbiased = true, bool keepdim = false);
/// The position of the first largest element, or of the first NaN, in int64.
Expr argmax(const Expr& x, int axis, bool keepdim = false);
/// The same among all elements, in row-major order.
Expr argmax(const Expr& x);
Expr logsumexp(const Expr& x, const Axes& axis = {}, bool keepdim = false);
Expr softmax(const Expr& x, const Axes& axis = -1);
Expr log_softmax(const Expr& x, const Axes& axis = -1);

}  // namespace variate
