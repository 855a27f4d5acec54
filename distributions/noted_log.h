#pragma once
// At an extreme shape many positive draws round to 0 or overflow. Their logarithms do not, so a draw carries
// a note of its own, the one that ExpTransform leaves, and `log_prob` scores that.

#include "variate/distributions/formula.h"

namespace variate {

/// The draw `x`, with a note of its logarithm. `log_x` is computed only to score an x that has lost it.
Expr with_log(const Expr& x, const Expr& log_x);

/// The logarithm that was noted on `x`; undefined if there is none.
Expr noted_log(const Expr& x);

/// Whether `x` is neither 0, subnormal nor infinite, so that log(x) has all its digits.
Expr keeps_its_log(const Expr& x);

}  // namespace variate
