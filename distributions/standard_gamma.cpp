#include "variate/distributions/standard_gamma.h"

#include "variate/core/autodiff.h"
#include "variate/distributions/noted_log.h"
#include "variate/ops/incomplete.h"

namespace variate {

Expr with_draw_slope(const Expr& draw, const Expr& shape, DrawSlope slope) {
  return custom_gradient(draw, {shape}, [&](const Expr& g, const Expr& x) {
    return Exprs{with_type_of(sum_like(strong_multiply(g, slope(shape, x)), shape), shape.type())};
  });
}

Expr gamma_rsample(Noise& noise, const Expr& a) {
  const auto [x, log_x] = noise.gamma_and_log(a);
  return with_log(with_draw_slope(x, a, gamma_draw_slope), with_draw_slope(log_x, a, gamma_log_draw_slope));
}

Expr log_gamma_rsample(Noise& noise, const Expr& a) {
  return with_draw_slope(noise.log_gamma(a), a, gamma_log_draw_slope);
}

Expr logit_beta_rsample(Noise& noise, const Expr& a, const Expr& b) {
  const Expr first = log_gamma_rsample(noise, a);  // named, so that every compiler draws in this order
  return first - log_gamma_rsample(noise, b);
}

// Both invert the smaller tail, whose logarithm is the one that cannot round to 0.

Expr gamma_quantile(const Expr& a, const Level& at) {
  const Expr is_high = at.log_q < at.log_p;
  return log_gamma_tail_inverse(a, where(is_high, at.log_q, at.log_p), is_high);
}

Expr logit_beta_quantile(const Expr& a, const Expr& b, const Level& at) {
  const Expr is_high = at.log_q < at.log_p;
  const Expr t = log_betainc_inverse_logit(where(is_high, b, a), where(is_high, a, b),
                                           where(is_high, at.log_q, at.log_p));
  return where(is_high, -t, t);
}

}  // namespace variate
