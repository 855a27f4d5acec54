#pragma once
// Modified Bessel functions of the first kind, and what the von Mises family builds on them.

#include "variate/core/expr.h"

namespace variate {

/// e^-|x| I0(x).
Expr i0e(const Expr& x);
/// e^-|x| I1(x).
Expr i1e(const Expr& x);
/// 1 - I1(k) / I0(k) for k >= 0, the circular variance of VonMises(0, k), accurate at large k too.
Expr von_mises_variance(const Expr& k);
/// dx/dk of a VonMises(0, k) draw x in [-π, π] whose level is held fixed.
Expr von_mises_draw_slope(const Expr& k, const Expr& x);

}  // namespace variate
