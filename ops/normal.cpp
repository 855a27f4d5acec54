#include "variate/ops/normal.h"

#include "variate/ops/arithmetic.h"
#include "variate/ops/builtins.h"
#include "variate/ops/define_elementwise.h"
#include "variate/ops/elementary.h"
#include "variate/ops/normal_ops.h"

namespace variate {

Expr erf(const Expr& x) { return apply<op::Erf>(x); }
Expr erfc(const Expr& x) { return apply<op::Erfc>(x); }
Expr erfcx(const Expr& x) { return apply<op::Erfcx>(x); }
Expr erfinv(const Expr& x) { return apply<op::Erfinv>(x); }
Expr ndtr(const Expr& x) { return apply<op::Ndtr>(x); }
Expr ndtr_slope(const Expr& x) { return apply<op::NdtrSlope>(x); }
Expr normal_shortfall(const Expr& x) { return apply<op::NormalShortfall>(x); }
Expr ndtri(const Expr& x) { return apply<op::Ndtri>(x); }
Expr ndtri_exp(const Expr& x) { return apply<op::NdtriExp>(x); }

Expr log_ndtr(const Expr& x) {
  return apply<op::LogNdtrFromOdds>(x, apply<op::NormalOdds>(x, apply<op::RightBell>(x)));
}

Expr log_ndtr_slope(const Expr& x) {
  const Expr bell = apply<op::RightBell>(x);
  return apply<op::LogNdtrSlopeFromOdds>(x, bell, apply<op::NormalOdds>(x, bell));
}

void register_normal_functions(Registry& registry) {
  register_elementwise(registry, op::NormalFunctions{});
  registry.add({"log_ndtr", "x"}, [](const Exprs& args, const Attrs&) { return log_ndtr(args[0]); });
  registry.add({"log_ndtr_slope", "x"},
               [](const Exprs& args, const Attrs&) { return log_ndtr_slope(args[0]); });
}

}  // namespace variate
