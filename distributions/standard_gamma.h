#pragma once
// Draws and quantiles of Gamma(a, 1) and Beta(a, b), from which several families are made.

#include "variate/distributions/formula.h"

namespace variate {

/// How a draw x moves with a shape parameter while its level is held fixed.
using DrawSlope = Expr (*)(const Expr& shape, const Expr& x);
/// `draw`, differentiable in `shape`.
Expr with_draw_slope(const Expr& draw, const Expr& shape, DrawSlope slope);

/// A draw from Gamma(a, 1), differentiable in a, with a note of its logarithm.
Expr gamma_rsample(Noise& noise, const Expr& a);
/// The logarithm of such a draw, also where the draw would underflow.
Expr log_gamma_rsample(Noise& noise, const Expr& a);
/// The logit of a draw from Beta(a, b), differentiable in both.
Expr logit_beta_rsample(Noise& noise, const Expr& a, const Expr& b);

/// The quantile of Gamma(a, 1).
Expr gamma_quantile(const Expr& a, const Level& at);
/// The logit of the quantile of Beta(a, b).
Expr logit_beta_quantile(const Expr& a, const Expr& b, const Level& at);

}  // namespace variate
