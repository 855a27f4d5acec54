#pragma once
// Powers, exponentials, logarithms, trigonometry and the logistic family.

#include "variate/core/caller.h"

namespace variate {

Expr pow(const Expr& x, const Expr& y, Caller caller = Caller::here());
Expr exp(const Expr& x);
Expr expm1(const Expr& x);
Expr log(const Expr& x);
Expr log1p(const Expr& x);
Expr sin(const Expr& x);
Expr cos(const Expr& x);
Expr tan(const Expr& x);
Expr atan(const Expr& x);
/// The angle whose tangent is x / y, between -π and π.
Expr atan2(const Expr& x, const Expr& y);
Expr tanh(const Expr& x);
/// 1 - tanh(x)², the slope of tanh.
Expr sech2(const Expr& x);
/// log(1 - tanh(x)²).
Expr log_sech2(const Expr& x);
Expr atanh(const Expr& x);

/// 1 / (1 + e^-x).
Expr sigmoid(const Expr& x);
Expr log_sigmoid(const Expr& x);
/// log(x / (1 - x)).
Expr logit(const Expr& x);
/// log(1 + e^x).
Expr softplus(const Expr& x);
/// log(e^x + e^y).
Expr logaddexp(const Expr& x, const Expr& y);
/// x log(y), which is 0 where x is.
Expr xlogy(const Expr& x, const Expr& y);
/// x log(1 + y), which is 0 where x is.
Expr xlog1py(const Expr& x, const Expr& y);
/// log(1 - e^x) for x <= 0.
Expr log1mexp(const Expr& x);

}  // namespace variate
