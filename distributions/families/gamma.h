#pragma once

#include "variate/distributions/family.h"
#include "variate/distributions/noted_log.h"
#include "variate/distributions/standard_gamma.h"
#include "variate/ops/gamma.h"
#include "variate/ops/incomplete.h"

namespace variate {

struct GammaLaw {
  Expr concentration, rate;
  static constexpr auto name = "Gamma";
  static constexpr auto support = nonnegative;
  static constexpr std::array params{Param{"concentration", &GammaLaw::concentration, positive},
                                     Param{"rate", &GammaLaw::rate, positive}};

  Expr log_prob(const Expr& x) const {
    return log_gamma_density(concentration, rate * x, log(rate) + log(x)) + log(rate);
  }
  Expr log_prob_at_log(const Expr& t) const {
    return log_gamma_density(concentration, exp(log(rate) + t), log(rate) + t) + log(rate);
  }
  Expr cdf(const Expr& x) const { return gammainc(concentration, rate * x); }
  Expr log_cdf(const Expr& x) const { return log_gammainc(concentration, rate * x); }
  Expr survival_function(const Expr& x) const { return gammaincc(concentration, rate * x); }
  Expr log_survival_function(const Expr& x) const { return log_gammaincc(concentration, rate * x); }
  Expr quantile(const Level& at) const { return gamma_quantile(concentration, at) / rate; }
  Expr rsample(Noise& noise) const {
    const Expr x = gamma_rsample(noise, concentration);
    return with_log(x / rate, noted_log(x) - log(rate));
  }
  Expr mean() const { return concentration / rate; }
  Expr mode() const { return where(concentration < 1, 0, (concentration - 1) / rate); }
  Expr variance() const { return mean() / rate; }
  Expr stddev() const { return sqrt(concentration) / rate; }
  Expr entropy() const { return gamma_entropy(concentration) - log(rate); }
  Expr kl_divergence(const GammaLaw& q) const {
    return gamma_kl(concentration, rate, q.concentration, q.rate);
  }
};
using Gamma = Family<GammaLaw>;

}  // namespace variate
