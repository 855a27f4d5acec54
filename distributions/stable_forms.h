#pragma once
// Pieces of several families' formulas, each arranged to keep its value and its slopes where the plain form
// would cancel, overflow or divide 0 by 0.

#include <functional>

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
/// f(2 u) - 2 f(u) for u > 0, where f(0) = 0 and f is smooth within 1 of 0. `curvature` is f''.
Expr second_difference(const std::function<Expr(const Expr&)>& f,
                       const std::function<Expr(const Expr&)>& curvature, const Expr& u);

/// log H, where H = -log q is the cumulative hazard at a level with the masses p below it and q above.
Expr log_hazard(const Expr& log_p, const Expr& log_q);
/// log p from log H.
Expr log_cdf_from_log_hazard(const Expr& log_h);

}  // namespace variate
