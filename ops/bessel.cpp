#include "variate/ops/bessel.h"

#include "variate/ops/bessel_ops.h"
#include "variate/ops/builtins.h"
#include "variate/ops/define_elementwise.h"
#include "variate/ops/elementary.h"

namespace variate {

Expr i0e(const Expr& x) { return apply<op::I0e>(x); }
Expr i1e(const Expr& x) { return apply<op::I1e>(x); }
Expr von_mises_variance(const Expr& k) { return apply<op::VonMisesVariance>(k); }
Expr von_mises_draw_slope(const Expr& k, const Expr& x) { return apply<op::VonMisesDrawSlope>(k, x); }

void register_bessel_functions(Registry& registry) { register_elementwise(registry, op::BesselFunctions{}); }

}  // namespace variate
