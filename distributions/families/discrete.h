#pragma once
// What the families of counts and of categories share.

#include "variate/distributions/family.h"

namespace variate {

inline Expr in_float64(const Expr& x) { return cast(x, DType::float64); }

/// exp(log_mass). Where that is 0 its slope is lost, so where `is_linear` it is taken from `linear`, which is
/// the mass to first order.
inline Expr exp_with_slope(const Expr& log_mass, const Expr& is_linear, const Expr& linear) {
  return where(log_mass == -infinity && is_linear, linear, exp(log_mass));
}

/// A uniform draw in float64. One in float32 would round each probability to a multiple of about 1e-7.
Expr fine_uniform(Noise& noise);

/// p log(p / q) + q - p, one outcome's part of a KL divergence. The parts q - p sum to 0, and with them no
/// term is negative, so nothing cancels where two distributions are close.
Expr divergence_term(const Expr& p, const Expr& q, const Expr& log_p, const Expr& log_q);

/// For each element, the sum of the others in its row, which keeps its digits beside one that dominates.
Expr sum_of_others(const Expr& x);

/// The elements of the rows of `table` at int64 positions, which broadcast against the rows.
Expr at_position(const Expr& table, const Expr& position);

/// Rows as long as those of `like`, and of its dtype, with a 1 at each position and 0 elsewhere.
Expr one_hot(const Expr& position, const Expr& like);

/// The probabilities of the classes along a last axis, from either logits or unnormalised probabilities.
struct ClassWeights {
  static ClassWeights of(const Expr& probs, const Expr& logits);

  Expr probs() const { return weights / total; }
  Expr log_probs() const { return log_weights - log_total; }
  Expr entropy() const;
  Expr kl_divergence(const ClassWeights& q) const;
  /// A class for each element of `noise`.
  Expr draw(Noise& noise) const;
  /// The moments of a one-hot draw.
  Expr variance() const { return probs() * (sum_of_others(weights) / total); }
  Expr covariance() const;

  /// Scaled so that the largest weight is 1.
  Expr weights, log_weights;
  /// With a last axis of size 1.
  Expr total, log_total;
};

}  // namespace variate
