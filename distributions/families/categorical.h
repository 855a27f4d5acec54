#pragma once

#include "variate/distributions/families/discrete.h"
#include "variate/ops/statistics.h"

namespace variate {

/// A position along the last axis of the parameter. Tails and moments are those of that number.
struct CategoricalLaw {
  Expr logits, probs;
  static constexpr auto name = "Categorical";
  static constexpr std::array params{Param{"logits", &CategoricalLaw::logits, logit_vector},
                                     Param{"probs", &CategoricalLaw::probs, weight_vector, Need::instead}};

  void prepare() { classes = ClassWeights::of(probs, logits); }
  Support support() const { return positions_of(classes.weights); }

  Expr log_prob(const Expr& k) const {
    return at_position(classes.log_weights, k) - squeeze(classes.log_total, -1);
  }
  Expr prob(const Expr& k) const { return at_position(classes.weights, k) / squeeze(classes.total, -1); }
  Expr cdf(const Expr& k) const { return up_to(k) / (up_to(k) + beyond(k)); }
  Expr survival_function(const Expr& k) const { return beyond(k) / (up_to(k) + beyond(k)); }
  Expr log_cdf(const Expr& k) const { return log_prob_between(-infinity, as_real(k)); }
  Expr log_survival_function(const Expr& k) const { return log_prob_between(as_real(k), infinity); }
  Expr log_prob_between(const Expr& low, const Expr& high) const;
  /// From the first class that is not masked to the last.
  Support quantile_range(const Level& at) const;
  Expr sample(Noise& noise) const { return classes.draw(noise); }
  Expr mean() const { return sum(classes.probs() * positions(), -1); }
  Expr variance() const { return sum(classes.probs() * square(positions() - per_event(mean(), 1)), -1); }
  Expr mode() const { return argmax(logits.defined() ? logits : probs, -1); }
  Expr entropy() const { return classes.entropy(); }
  Expr kl_divergence(const CategoricalLaw& q) const { return classes.kl_divergence(q.classes); }

  ClassWeights classes;

 private:
  Expr positions() const { return iota(classes.weights, -1); }
  /// The weight of the classes up to k, and of those after it.
  Expr up_to(const Expr& k) const { return at_position(cumsum(classes.weights, -1), k); }
  Expr beyond(const Expr& k) const;
};
using Categorical = Family<CategoricalLaw>;

}  // namespace variate
