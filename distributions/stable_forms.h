#pragma once
// Pieces of several families' formulas, each arranged to keep its value and its slopes where the plain form
// would cancel, overflow or divide 0 by 0.

#include "variate/distributions/formula.h"

namespace variate {

/// log(1 + c x) / c, which is x at c = 0.
Expr log1p_over(const Expr& c, const Expr& x);
/// (e^(c x) - 1) / c, the inverse of that.
Expr expm1_over(const Expr& c, const Expr& x);
/// log(1 + x²).
Expr log1p_square(const Expr& x);
/// x^y at x = 0, for y > 0. It is 0, with the slope in x that exp(y log x) loses there.
Expr power_at_zero(const Expr& x, const Expr& y);
/// lgamma(x + 2 step) - 2 lgamma(x + step) + lgamma(x), for positive x and step.
Expr lgamma_second_difference(const Expr& x, const Expr& step);

/// log H, where H = -log q is the cumulative hazard at a level with the masses p below it and q above.
Expr log_hazard(const Expr& log_p, const Expr& log_q);
/// log p from log H.
Expr log_cdf_from_log_hazard(const Expr& log_h);

}  // namespace variate
