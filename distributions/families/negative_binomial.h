#pragma once

#include "variate/distributions/families/chance.h"

namespace variate {

/// The number of successes before `total_count` failures, which need not be a whole number.
struct NegativeBinomialLaw {
  Expr total_count, probs, logits;
  static constexpr auto name = "NegativeBinomial";
  static constexpr auto support = nonnegative_integer;
  static constexpr Constraint uncertain{.name = "probability_below_one",
                                        .expected = "0 or more and below 1",
                                        .low = 0,
                                        .high = 1,
                                        .has_low = true};
  static constexpr Constraint uncertain_logit{
      .name = "real_or_minus_inf", .expected = "finite or -inf", .has_low = true};
  static constexpr std::array params{
      Param{"total_count", &NegativeBinomialLaw::total_count, nonnegative},
      Param{"probs", &NegativeBinomialLaw::probs, uncertain},
      Param{"logits", &NegativeBinomialLaw::logits, uncertain_logit, Need::instead}};

  void prepare() { chance = Chance::of(probs, logits); }

  Expr log_prob(const Expr& k) const;
  Expr prob(const Expr& k) const {
    return exp_with_slope(log_prob(k), k == 1 || total_count == 0, total_count * pow(chance.p, k) / k);
  }
  Expr log_cdf(const Expr& k) const {
    return where(total_count == 0, 0 * k - first_order_tail(k),
                 chance.opposite().log_race(total_count, k + 1));
  }
  Expr survival_function(const Expr& k) const {
    return where(total_count == 0, 0 * k + first_order_tail(k),
                 exp_with_slope(log_survival_function(k), k == 0, total_count * chance.p));
  }
  Expr log_survival_function(const Expr& k) const {
    return where(total_count == 0, k - infinity, chance.log_race(k + 1, total_count));
  }
  Expr sample(Noise& noise) const {
    const Expr rate = where(total_count == 0, 0, noise.gamma(total_count) * chance.odds());
    return where(rate == infinity, rate, noise.poisson(rate));
  }
  Expr mean() const { return total_count * chance.odds(); }
  Expr mode() const { return floor(relu(total_count - 1) * chance.odds()); }
  Expr variance() const { return mean() / chance.q; }
  Expr entropy() const;
  Expr kl_divergence(const NegativeBinomialLaw& q) const;

  Chance chance;

 private:
  /// The survival function at a total_count of 0. It is 0, and only a gradient computes its slope.
  Expr first_order_tail(const Expr& k) const {
    // This close to 0 the tail is proportional to the count, to rounding.
    const double count = unit_step(k.dtype()) * unit_step(k.dtype());
    const Expr change = total_count * stop_gradient(exp(chance.log_race(k + 1, count) - log(Expr(count))));
    return same_value(full_like(change, 0), change);
  }
};
using NegativeBinomial = Family<NegativeBinomialLaw>;

}  // namespace variate
