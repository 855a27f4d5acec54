#pragma once

#include "variate/distributions/families/discrete.h"
#include "variate/ops/gamma.h"
#include "variate/ops/incomplete.h"

namespace variate {

struct PoissonLaw {
  Expr rate;
  static constexpr auto name = "Poisson";
  static constexpr auto support = nonnegative_integer;
  static constexpr std::array params{Param{"rate", &PoissonLaw::rate, nonnegative}};

  Expr log_prob(const Expr& k) const { return log_poisson_mass(k, rate); }
  Expr prob(const Expr& k) const { return exp_with_slope(log_prob(k), k == 1, rate); }
  Expr cdf(const Expr& k) const { return gammaincc(k + 1, rate); }
  Expr log_cdf(const Expr& k) const { return log_gammaincc(k + 1, rate); }
  Expr survival_function(const Expr& k) const { return gammainc(k + 1, rate); }
  Expr log_survival_function(const Expr& k) const { return log_gammainc(k + 1, rate); }
  Expr sample(Noise& noise) const { return noise.poisson(rate); }
  Expr mean() const { return rate; }
  Expr mode() const { return floor(rate); }
  Expr variance() const { return rate; }
  Expr entropy() const;
  Expr kl_divergence(const PoissonLaw& q) const {
    return where(rate == 0 && q.rate == 0, q.rate, deviance(rate, q.rate));
  }
};
using Poisson = Family<PoissonLaw>;

}  // namespace variate
