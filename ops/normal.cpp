#include "variate/ops/normal.h"

#include "variate/ops/arithmetic.h"
#include "variate/ops/builtins.h"
#include "variate/ops/define_elementwise.h"
#include "variate/ops/elementary.h"
#include "variate/ops/identities.h"
#include "variate/ops/normal_ops.h"

namespace variate {

Expr erf(const Expr& x) { return apply<op::Erf>(x); }
Expr erfc(const Expr& x) { return apply<op::Erfc>(x); }
Expr erfcx(const Expr& x) { return apply<op::Erfcx>(x); }
Expr erfinv(const Expr& x) { return apply<op::Erfinv>(x); }
Expr normal_shortfall(const Expr& x) { return apply<op::NormalShortfall>(x); }
Expr ndtri(const Expr& x) { return apply<op::Ndtri>(x); }
Expr ndtri_exp(const Expr& x) { return apply<op::NdtriExp>(x); }

Expr ndtr(const Expr& x) {
  const Expr size = up_to_sign(x);
  return apply<op::NdtrFromTail>(x, apply<op::NormalTail>(size, apply<op::Bell>(size)));
}

Expr ndtr_slope(const Expr& x) { return 1 / math::sqrt_two_pi * apply<op::Bell>(up_to_sign(x)); }

Expr log_ndtr(const Expr& x) {
  return apply<op::LogNdtrFromOdds>(x, apply<op::NormalOdds>(x, apply<op::RightBell>(x)));
}

Expr log_ndtr_slope(const Expr& x) {
  const Expr bell = apply<op::RightBell>(x);
  return apply<op::LogNdtrSlopeFromOdds>(x, bell, apply<op::NormalOdds>(x, bell));
}

void register_normal_functions(Registry& registry) {
  register_elementwise(registry, op::NormalFunctions{});
  register_composite(registry, {"ndtr", "x"}, ndtr);
  register_composite(registry, {"ndtr_slope", "x"}, ndtr_slope);
  register_composite(registry, {"log_ndtr", "x"}, log_ndtr);
  register_composite(registry, {"log_ndtr_slope", "x"}, log_ndtr_slope);
}

}  // namespace variate
