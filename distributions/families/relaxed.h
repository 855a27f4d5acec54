#pragma once
// The Concrete distributions of Maddison, Mnih and Teh (2017): smooth stand-ins for a Bernoulli and a one-hot
// draw, which they approach as the temperature falls. Their moments have no closed form.

#include "variate/distributions/families/chance.h"

namespace variate {

/// sigmoid((logits + L) / temperature), for a standard Logistic L.
struct RelaxedBernoulliLaw {
  Expr temperature, probs, logits;
  static constexpr auto name = "RelaxedBernoulli";
  static constexpr auto support = unit_interval;
  static constexpr std::array params{
      Param{"temperature", &RelaxedBernoulliLaw::temperature, positive},
      Param{"probs", &RelaxedBernoulliLaw::probs, unit_interval},
      Param{"logits", &RelaxedBernoulliLaw::logits, extended_real, Need::instead}};

  Expr log_prob(const Expr& x) const;
  Expr prob(const Expr& x) const;
  Expr cdf(const Expr& x) const { return sigmoid(noise_at(x)); }
  Expr log_cdf(const Expr& x) const { return log_sigmoid(noise_at(x)); }
  Expr survival_function(const Expr& x) const { return sigmoid(-noise_at(x)); }
  Expr log_survival_function(const Expr& x) const { return log_sigmoid(-noise_at(x)); }
  Expr quantile(const Level& at) const { return moved_by(at.log_p - at.log_q); }
  Expr rsample(Noise& noise) const { return moved_by(logit(noise.uniform())); }

 private:
  Expr log_odds() const { return Chance::of(probs, logits).log_odds(); }
  /// The value that a given L leads to, and back.
  Expr moved_by(const Expr& logistic) const;
  Expr noise_at(const Expr& x) const;
};
using RelaxedBernoulli = Family<RelaxedBernoulliLaw>;

/// softmax((logits + G) / temperature), for standard Gumbels G. A masked class stays at 0, and the density is
/// then that on the simplex of the others.
struct RelaxedOneHotCategoricalLaw {
  Expr temperature, probs, logits;
  static constexpr auto name = "RelaxedOneHotCategorical";
  static constexpr auto support = simplex;
  static constexpr std::array params{
      Param{"temperature", &RelaxedOneHotCategoricalLaw::temperature, positive},
      Param{"probs", &RelaxedOneHotCategoricalLaw::probs, weight_vector},
      Param{"logits", &RelaxedOneHotCategoricalLaw::logits, logit_vector, Need::instead}};

  Expr log_prob(const Expr& x) const;
  Expr rsample(Noise& noise) const;

 private:
  Expr log_weights() const { return logits.defined() ? logits : log(probs); }
};
using RelaxedOneHotCategorical = Family<RelaxedOneHotCategoricalLaw>;

}  // namespace variate
