#pragma once

#include "variate/distributions/family.h"
#include "variate/distributions/noted_log.h"
#include "variate/distributions/standard_gamma.h"
#include "variate/ops/gamma.h"
#include "variate/ops/incomplete.h"

namespace variate {

/// 1 / x is Gamma(concentration, rate).
struct InverseGammaLaw {
  Expr concentration, rate;
  static constexpr auto name = "InverseGamma";
  static constexpr auto support = positive;
  static constexpr std::array params{Param{"concentration", &InverseGammaLaw::concentration, positive},
                                     Param{"rate", &InverseGammaLaw::rate, positive}};

  Expr log_prob(const Expr& x) const {
    const Expr log_y = log(rate) - log(x);
    return log_gamma_density(concentration, rate / x, log_y) + (log_y - log(x));
  }
  Expr log_prob_at_log(const Expr& t) const {
    const Expr log_y = log(rate) - t;
    return log_gamma_density(concentration, exp(log_y), log_y) + (log_y - t);
  }
  Expr log_cdf(const Expr& x) const { return log_gammaincc(concentration, rate / x); }
  Expr log_survival_function(const Expr& x) const { return log_gammainc(concentration, rate / x); }
  Expr quantile(const Level& at) const { return rate / gamma_quantile(concentration, at.flipped()); }
  Expr rsample(Noise& noise) const {
    const Expr t = log(rate) - log_gamma_rsample(noise, concentration);
    return with_log(exp(t), t);
  }
  Expr mean() const { return where(concentration > 1, finite_mean(), infinity); }
  Expr mode() const { return rate / (concentration + 1); }
  Expr variance() const {
    return where(concentration > 2, finite_mean() * (finite_mean() / (concentration - 2)), infinity);
  }
  Expr stddev() const { return where(concentration > 2, finite_mean() / sqrt(concentration - 2), infinity); }
  Expr entropy() const { return gamma_entropy(concentration) - 2 * digamma(concentration) + log(rate); }
  Expr kl_divergence(const InverseGammaLaw& q) const {
    return gamma_kl(concentration, rate, q.concentration, q.rate);
  }

 private:
  Expr finite_mean() const { return rate / (concentration - 1); }
};
using InverseGamma = Family<InverseGammaLaw>;

}  // namespace variate
