#pragma once

#include "variate/distributions/family.h"

namespace variate {

/// The density is proportional to e^(logits x) from 0 to 1. It is uniform at a probability of 1/2.
struct ContinuousBernoulliLaw {
  Expr probs, logits;
  static constexpr auto name = "ContinuousBernoulli";
  static constexpr auto support = unit_interval;
  static constexpr std::array params{Param{"probs", &ContinuousBernoulliLaw::probs, open_unit_interval},
                                     Param{"logits", &ContinuousBernoulliLaw::logits, real, Need::instead}};
  void prepare() {
    if (probs.defined()) logits = logit(probs);
  }

  Expr log_prob(const Expr& x) const;
  Expr log_cdf(const Expr& x) const;
  Expr log_survival_function(const Expr& x) const;
  Expr quantile(const Level& at) const;
  Expr mean() const;
  Expr mode() const { return where(logits == 0, not_a_number, where(logits > 0, 1.0, 0.0)); }
  Expr variance() const;
  Expr entropy() const;
  Expr kl_divergence(const ContinuousBernoulliLaw& q) const;
};
using ContinuousBernoulli = Family<ContinuousBernoulliLaw>;

}  // namespace variate
