#pragma once
// The error function, the standard Normal's cdf, and their inverses.

#include "variate/core/expr.h"

namespace variate {

Expr erf(const Expr& x);
Expr erfc(const Expr& x);
/// e^(x²) erfc(x).
Expr erfcx(const Expr& x);
Expr erfinv(const Expr& x);
/// The standard Normal's cdf.
Expr ndtr(const Expr& x);
/// The standard Normal's density.
Expr ndtr_slope(const Expr& x);
/// log(ndtr(x)), accurate in both tails.
Expr log_ndtr(const Expr& x);
/// The standard Normal's density over its cdf.
Expr log_ndtr_slope(const Expr& x);
/// x + log_ndtr_slope(x): the mean of x - Z for a standard Normal Z, given Z < x.
Expr normal_shortfall(const Expr& x);
/// The inverse of ndtr.
Expr ndtri(const Expr& x);
/// The inverse of log_ndtr.
Expr ndtri_exp(const Expr& x);

}  // namespace variate
