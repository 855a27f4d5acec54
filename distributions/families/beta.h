#pragma once

#include "variate/distributions/family.h"
#include "variate/distributions/standard_gamma.h"
#include "variate/distributions/transforms/elementary.h"
#include "variate/ops/gamma.h"
#include "variate/ops/incomplete.h"

namespace variate {

/// The mode of a density that goes as x^(a - 1) near 0 and (1 - x)^(b - 1) near 1. It is `peak` if the
/// density is bounded, or else the end where it is not. With two such ends there is none.
inline Expr unit_interval_mode(const Expr& a, const Expr& b, const Expr& peak) {
  return where(a < 1, where(b < 1, not_a_number, 0), where(b < 1, 1, peak));
}

struct BetaLaw {
  Expr alpha, beta;
  static constexpr auto name = "Beta";
  static constexpr auto support = unit_interval;
  static constexpr std::array params{Param{"alpha", &BetaLaw::alpha, positive},
                                     Param{"beta", &BetaLaw::beta, positive}};

  Expr log_prob(const Expr& x) const {
    if (!SigmoidTransform().produced(x)) return log_beta_density(alpha, beta, x, 1 - x, log(x), log1p(-x));
    // A draw may have rounded to 0 or 1, but its logit is still in the graph.
    const Expr t = SigmoidTransform().inverse(x);
    return log_beta_density(alpha, beta, x, sigmoid(-t), log_sigmoid(t), log_sigmoid(-t));
  }
  Expr log_cdf(const Expr& x) const { return log_betainc(alpha, beta, x, 1 - x); }
  Expr log_survival_function(const Expr& x) const { return log_betainc(beta, alpha, 1 - x, x); }
  Expr quantile(const Level& at) const { return sigmoid(logit_beta_quantile(alpha, beta, at)); }
  Expr rsample(Noise& noise) const {
    return SigmoidTransform().forward(logit_beta_rsample(noise, alpha, beta));
  }
  Expr mean() const { return alpha / total(); }
  Expr mode() const { return unit_interval_mode(alpha, beta, (alpha - 1) / ((alpha - 1) + (beta - 1))); }
  Expr variance() const { return mean() * (beta / total()) / (total() + 1); }
  Expr entropy() const { return beta_entropy(alpha, beta); }
  Expr kl_divergence(const BetaLaw& q) const { return beta_kl(alpha, beta, q.alpha, q.beta); }

  Expr total() const { return alpha + beta; }
};
using Beta = Family<BetaLaw>;

}  // namespace variate
