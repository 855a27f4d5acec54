#include "variate/ops/incomplete.h"

#include "variate/ops/builtins.h"
#include "variate/ops/define_elementwise.h"
#include "variate/ops/elementary.h"
#include "variate/ops/gamma.h"
#include "variate/ops/incomplete_ops.h"
#include "variate/ops/logic.h"

namespace variate {
namespace {

constexpr double lower = 0, upper = 1;

}  // namespace

Expr gammainc(const Expr& a, const Expr& x) { return apply<op::GammaTail>(a, x, lower); }
Expr gammaincc(const Expr& a, const Expr& x) { return apply<op::GammaTail>(a, x, upper); }
Expr log_gammainc(const Expr& a, const Expr& x) { return apply<op::LogGammaTail>(a, x, lower); }
Expr log_gammaincc(const Expr& a, const Expr& x) { return apply<op::LogGammaTail>(a, x, upper); }

Expr gammaincinv(const Expr& a, const Expr& p) { return log_gammainc_inverse(a, log(p)); }
Expr gammainccinv(const Expr& a, const Expr& q) { return log_gammaincc_inverse(a, log(q)); }
Expr log_gammainc_inverse(const Expr& a, const Expr& log_p) {
  return apply<op::LogGammaTailInverse>(a, log_p, lower);
}
Expr log_gammaincc_inverse(const Expr& a, const Expr& log_q) {
  return apply<op::LogGammaTailInverse>(a, log_q, upper);
}
Expr log_gamma_tail_inverse(const Expr& a, const Expr& log_level, const Expr& is_upper) {
  return apply<op::LogGammaTailInverse>(a, log_level, where(is_upper, upper, lower));
}

Expr gamma_draw_slope(const Expr& a, const Expr& x) { return apply<op::GammaDrawSlope>(a, x); }
Expr gamma_log_draw_slope(const Expr& a, const Expr& log_x) { return apply<op::GammaLogDrawSlope>(a, log_x); }

Expr betainc(const Expr& a, const Expr& b, const Expr& x) { return apply<op::Betainc>(a, b, x); }
Expr log_betainc(const Expr& a, const Expr& b, const Expr& x, const Expr& y) {
  return apply<op::LogBetainc>(a, b, x, y);
}

Expr betaincinv(const Expr& a, const Expr& b, const Expr& p) {
  return sigmoid(log_betainc_inverse_logit(a, b, log(p)));
}
Expr log_betainc_inverse_logit(const Expr& a, const Expr& b, const Expr& log_p) {
  return apply<op::LogBetaincInverseLogit>(a, b, log_p);
}

void register_incomplete_functions(Registry& registry) {
  register_elementwise(registry, op::IncompleteFunctions{});
  register_composite(registry, {"gammainc", "x y"}, gammainc);  // Paddle's names for the shape and the point
  register_composite(registry, {"gammaincc", "x y"}, gammaincc);
  register_composite(registry, {"log_gammainc", "a x"}, log_gammainc);
  register_composite(registry, {"log_gammaincc", "a x"}, log_gammaincc);
  register_composite(registry, {"gammaincinv", "a p"}, gammaincinv);
  register_composite(registry, {"gammainccinv", "a q"}, gammainccinv);
  register_composite(registry, {"log_gammainc_inverse", "a log_p"}, log_gammainc_inverse);
  register_composite(registry, {"log_gammaincc_inverse", "a log_q"}, log_gammaincc_inverse);
  register_composite(registry, {"betaincinv", "a b p"}, betaincinv);
}

}  // namespace variate
