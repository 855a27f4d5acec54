#pragma once

#include "variate/distributions/families/discrete.h"
#include "variate/ops/statistics.h"

namespace variate {

/// A Categorical whose class is written as a vector with a single 1.
struct OneHotCategoricalLaw {
  Expr probs, logits;
  static constexpr auto name = "OneHotCategorical";
  static constexpr auto support = one_hot_vector;
  static constexpr std::array params{
      Param{"probs", &OneHotCategoricalLaw::probs, weight_vector},
      Param{"logits", &OneHotCategoricalLaw::logits, logit_vector, Need::instead}};

  void prepare() { classes = ClassWeights::of(probs, logits); }

  /// The value only picks a class, so a straight-through draw gets no gradient from its own score.
  Expr log_prob(const Expr& x) const {
    return sum(where(x == 0, 0, stop_gradient(x) * classes.log_weights), -1) - squeeze(classes.log_total, -1);
  }
  Expr prob(const Expr& x) const { return sum(stop_gradient(x) * classes.probs(), -1); }
  Expr sample(Noise& noise) const {
    noise.set_like(sum_event(noise.like(), 1));
    return one_hot(classes.draw(noise), classes.weights);
  }
  /// Straight-through: the draw has the gradient of its mean, which is biased.
  Expr rsample(Noise& noise) const {
    const Expr x = stop_gradient(sample(noise));
    return same_value(x, broadcast_like(mean(), x));
  }
  Expr mean() const { return classes.probs(); }
  Expr mode() const { return one_hot(argmax(logits.defined() ? logits : probs, -1), classes.weights); }
  Expr variance() const { return classes.variance(); }
  Expr covariance() const { return classes.covariance(); }
  Expr entropy() const { return classes.entropy(); }
  Expr kl_divergence(const OneHotCategoricalLaw& q) const { return classes.kl_divergence(q.classes); }

  ClassWeights classes;
};
using OneHotCategorical = Family<OneHotCategoricalLaw>;

}  // namespace variate
