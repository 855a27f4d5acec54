#pragma once

#include "variate/distributions/family.h"
#include "variate/ops/gamma.h"

namespace variate {

struct ExponentialLaw {
  Expr rate;
  static constexpr auto name = "Exponential";
  static constexpr auto support = nonnegative;
  static constexpr std::array params{Param{"rate", &ExponentialLaw::rate, positive}};

  Expr log_prob(const Expr& x) const { return log(rate) - rate * x; }
  Expr log_survival_function(const Expr& x) const { return -rate * x; }
  Expr quantile(const Level& at) const { return -at.log_q / rate; }
  Expr rsample(Noise& noise) const { return log(noise.uniform()) / -rate; }
  Expr mean() const { return 1 / rate; }
  static Expr mode() { return 0.0; }
  Expr stddev() const { return 1 / rate; }
  Expr entropy() const { return 1 - log(rate); }
  Expr kl_divergence(const ExponentialLaw& q) const { return deviance(rate, q.rate) / rate; }
};
using Exponential = Family<ExponentialLaw>;

}  // namespace variate
