#pragma once

#include "variate/distributions/families/discrete.h"

namespace variate {

/// How often each class comes up in `total_count` draws of a Categorical.
struct MultinomialLaw {
  Expr total_count, probs, logits;
  static constexpr auto name = "Multinomial";
  static constexpr std::array params{Param{"total_count", &MultinomialLaw::total_count, nonnegative_integer},
                                     Param{"probs", &MultinomialLaw::probs, weight_vector},
                                     Param{"logits", &MultinomialLaw::logits, logit_vector, Need::instead}};

  void prepare() { classes = ClassWeights::of(probs, logits); }
  Support support() const;

  Expr log_prob(const Expr& k) const;
  Expr sample(Noise& noise) const;
  Expr mean() const { return per_event(total_count, 1) * classes.probs(); }
  Expr variance() const { return per_event(total_count, 1) * classes.variance(); }
  Expr covariance() const { return per_event(total_count, 2) * classes.covariance(); }
  Expr entropy() const;
  Expr kl_divergence(const MultinomialLaw& q) const {
    return where(total_count == q.total_count, strong_multiply(total_count, classes.kl_divergence(q.classes)),
                 infinity);
  }

  ClassWeights classes;
};
using Multinomial = Family<MultinomialLaw>;

}  // namespace variate
