#pragma once

#include "variate/distributions/families/chance.h"

namespace variate {

struct BernoulliLaw {
  Expr probs, logits;
  static constexpr auto name = "Bernoulli";
  static constexpr auto support = zero_or_one;
  static constexpr std::array params{Param{"probs", &BernoulliLaw::probs, unit_interval},
                                     Param{"logits", &BernoulliLaw::logits, extended_real, Need::instead}};

  void prepare() { chance = Chance::of(probs, logits); }

  Expr log_prob(const Expr& k) const {
    if (logits.defined()) return log_sigmoid((2 * k - 1) * logits);
    return where(k == 0, chance.log_q, k * chance.log_p);
  }
  Expr prob(const Expr& k) const { return k * chance.p + (1 - k) * chance.q; }
  // The base settles the tails at every count but 0. Adding k lets a NaN through.
  Expr cdf(const Expr& k) const { return chance.q + k; }
  Expr log_cdf(const Expr& k) const { return chance.log_q + k; }
  Expr survival_function(const Expr& k) const { return chance.p + k; }
  Expr log_survival_function(const Expr& k) const { return chance.log_p + k; }
  Expr quantile(const Expr& p) const { return chance.q < p || (p == 1 && chance.is_possible()); }
  Expr quantile(const Level& at) const {
    return where(at.p < 0.5, chance.log_q < at.log_p, at.log_q < chance.log_p);
  }
  Expr sample(Noise& noise) const { return fine_uniform(noise) < chance.changed(in_float64).p; }
  Expr mean() const { return chance.p; }
  Expr mode() const { return logits.defined() ? logits > 0 : probs > 0.5; }
  Expr variance() const { return chance.p * chance.q; }
  Expr entropy() const { return chance.entropy(); }
  Expr kl_divergence(const BernoulliLaw& q) const { return chance.kl_divergence(q.chance); }

  Chance chance;
};
using Bernoulli = Family<BernoulliLaw>;

}  // namespace variate
