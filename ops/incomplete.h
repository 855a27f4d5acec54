#pragma once
// The regularised incomplete gamma and beta functions, their inverses, and the slopes of implicit draws.
// Each tail has full relative accuracy. Derivatives in the shapes go to the second order.

#include "variate/core/expr.h"

namespace variate {

/// P(a, x), the mass of Gamma(a, 1) below x. NaN for x < 0.
Expr gammainc(const Expr& a, const Expr& x);
/// Q(a, x) = 1 - P(a, x).
Expr gammaincc(const Expr& a, const Expr& x);
/// log P(a, x).
Expr log_gammainc(const Expr& a, const Expr& x);
/// log Q(a, x).
Expr log_gammaincc(const Expr& a, const Expr& x);

/// The x at which P(a, x) = p.
Expr gammaincinv(const Expr& a, const Expr& p);
/// The x at which Q(a, x) = q.
Expr gammainccinv(const Expr& a, const Expr& q);
/// The x at which log P(a, x) = log_p.
Expr log_gammainc_inverse(const Expr& a, const Expr& log_p);
/// The x at which log Q(a, x) = log_q.
Expr log_gammaincc_inverse(const Expr& a, const Expr& log_q);
/// The second of those two where the mask `is_upper` holds, and the first elsewhere.
Expr log_gamma_tail_inverse(const Expr& a, const Expr& log_level, const Expr& is_upper);

/// dx/da of a Gamma(a, 1) draw x whose level P(a, x) is held fixed.
Expr gamma_draw_slope(const Expr& a, const Expr& x);
/// d(log x)/da of the same draw, for shapes so small that x underflows.
Expr gamma_log_draw_slope(const Expr& a, const Expr& log_x);

/// I_x(a, b), the mass of Beta(a, b) below x. NaN outside [0, 1].
Expr betainc(const Expr& a, const Expr& b, const Expr& x);
/// log I_z(a, b) at z = x / (x + y). Pass x and 1 - x, or any two weights in that ratio, such as df and t^2.
/// The upper tail is log_betainc(b, a, y, x).
Expr log_betainc(const Expr& a, const Expr& b, const Expr& x, const Expr& y);

/// The x at which I_x(a, b) = p.
Expr betaincinv(const Expr& a, const Expr& b, const Expr& p);
/// The t = log(x / (1 - x)) at which log I_x(a, b) = log_p. Both x = sigmoid(t) and 1 - x = sigmoid(-t) keep
/// their digits, and t stays finite where they underflow. For the upper tail, swap a and b and negate t.
Expr log_betainc_inverse_logit(const Expr& a, const Expr& b, const Expr& log_p);

}  // namespace variate
