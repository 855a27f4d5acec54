#pragma once

#include "variate/distributions/families/chance.h"

namespace variate {

struct BinomialLaw {
  Expr total_count, probs, logits;
  static constexpr auto name = "Binomial";
  static constexpr std::array params{Param{"total_count", &BinomialLaw::total_count, nonnegative_integer},
                                     Param{"probs", &BinomialLaw::probs, unit_interval},
                                     Param{"logits", &BinomialLaw::logits, extended_real, Need::instead}};

  void prepare() { chance = Chance::of(probs, logits); }
  Support support() const { return whole_between(0, total_count).with_finite_ends(); }

  Expr log_prob(const Expr& k) const { return chance.log_mass(k, total_count); }
  Expr prob(const Expr& k) const {
    return exp_with_slope(log_prob(k), where(chance.p == 0, k, total_count - k) == 1, variance());
  }
  Expr cdf(const Expr& k) const { return exp_with_slope(log_cdf(k), total_count - k == 1, variance()); }
  Expr log_cdf(const Expr& k) const { return chance.opposite().log_race(total_count - k, k + 1); }
  Expr survival_function(const Expr& k) const {
    return exp_with_slope(log_survival_function(k), k == 0, mean());
  }
  Expr log_survival_function(const Expr& k) const { return chance.log_race(k + 1, total_count - k); }
  /// Counts the rarer outcome, whose chance is not rounded to 1.
  Expr sample(Noise& noise) const {
    const Expr rarer = noise.binomial(total_count, minimum(chance.p, chance.q));
    return where(chance.p > chance.q, total_count - rarer, rarer);
  }
  Expr mean() const { return total_count * chance.p; }
  Expr mode() const { return minimum(floor((total_count + 1) * chance.p), total_count); }
  Expr variance() const { return mean() * chance.q; }
  Expr entropy() const;
  Expr kl_divergence(const BinomialLaw& q) const;

  Chance chance;
};
using Binomial = Family<BinomialLaw>;

}  // namespace variate
