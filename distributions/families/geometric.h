#pragma once

#include "variate/distributions/families/chance.h"

namespace variate {

/// The number of failures before the first success.
struct GeometricLaw {
  Expr probs, logits;
  static constexpr auto name = "Geometric";
  static constexpr auto support = nonnegative_integer;
  static constexpr Constraint possible{.name = "positive_probability",
                                       .expected = "above 0 and at most 1",
                                       .low = 0,
                                       .high = 1,
                                       .has_high = true};
  static constexpr Constraint possible_logit{
      .name = "real_or_inf", .expected = "finite or inf", .has_high = true};
  static constexpr std::array params{Param{"probs", &GeometricLaw::probs, possible},
                                     Param{"logits", &GeometricLaw::logits, possible_logit, Need::instead}};

  void prepare() { chance = Chance::of(probs, logits); }

  Expr log_prob(const Expr& k) const { return where(k == 0, 0, k * chance.log_q) + chance.log_p; }
  Expr prob(const Expr& k) const { return exp_with_slope(log_prob(k), k == 1, chance.q); }
  /// Where p underflows, so does log q, and the cdf is (k + 1) p.
  Expr log_cdf(const Expr& k) const {
    return where(k == 0 || (k + 1) * chance.p < unit_step(k.dtype()), log1p(k) + chance.log_p,
                 log1mexp(log_survival_function(k)));
  }
  Expr cdf(const Expr& k) const { return where(k == 0, chance.p, -expm1(log_survival_function(k))); }
  Expr survival_function(const Expr& k) const {
    return where(k == 0, chance.q, exp(log_survival_function(k)));
  }
  Expr log_survival_function(const Expr& k) const { return (k + 1) * chance.log_q; }
  Expr quantile_guess(const Level& at) const { return floor(at.log_q / chance.log_q); }
  Expr sample(Noise& noise) const {
    return floor(log(fine_uniform(noise)) / chance.changed(in_float64).log_q);
  }
  Expr mean() const { return chance.opposite().odds(); }
  static Expr mode() { return 0.0; }
  Expr variance() const { return mean() / chance.p; }
  /// One trial's entropy, over p. The second term tends to 1 with p.
  Expr entropy() const {
    return where(chance.p < unit_step(chance.p.dtype()), 1, -strong_multiply(mean(), chance.log_q)) -
           chance.log_p;
  }
  /// One trial's divergence, over p.
  Expr kl_divergence(const GeometricLaw& other) const {
    const Expr log_ratio = other.chance.log_p - chance.log_p;
    const Expr failures = divergence_term(chance.q, other.chance.q, chance.log_q, other.chance.log_q);
    return (expm1(log_ratio) - log_ratio) + strong_divide(failures, chance.p);
  }

  Chance chance;
};
using Geometric = Family<GeometricLaw>;

}  // namespace variate
