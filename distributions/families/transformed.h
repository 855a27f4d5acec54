#pragma once

#include "variate/distributions/family.h"
#include "variate/distributions/transforms/elementary.h"

namespace variate {

/// The law of the base's draws after the transforms, applied in order.
///
/// `batch_shape` and `event_shape` repeat a base whose own batch or event is scalar, in independent copies.
/// The tails and the quantile need monotone transforms of a scalar; the moments, mode and entropy, affine
/// ones.
struct TransformedLaw {
  Distribution base;
  std::vector<Transform> transforms;
  Shape batch_shape, event_shape;
  static constexpr auto name = "TransformedDistribution";
  static constexpr bool masks_itself = true;
  static constexpr std::array params{Param{"base", &TransformedLaw::base},
                                     Param{"transforms", &TransformedLaw::transforms},
                                     Param{"batch_shape", &TransformedLaw::batch_shape, Need::optional},
                                     Param{"event_shape", &TransformedLaw::event_shape, Need::optional}};

  void prepare();
  Support support() const;
  Expr like() const { return chain_.forward(source_.like()); }
  bool has(Method method) const;

  Expr log_prob(const Expr& y) const;
  Expr tail(Method which, const Expr& y) const;
  Expr quantile(const Expr& p) const;
  Expr quantile(const Level& at) const;
  Expr sample(Noise& noise) const { return chain_.forward(source_.sample_with(for_source(noise))); }
  Expr rsample(Noise& noise) const { return chain_.forward(source_.rsample_with(for_source(noise))); }
  Expr mean() const { return chain_.forward(source_.mean()); }
  Expr mode() const { return chain_.forward(source_.mode()); }
  Expr stddev() const { return abs(chain_.linear(source_.stddev())); }
  Expr covariance() const;
  Expr entropy() const;
  bool has_kl_with(const TransformedLaw& q) const;
  Expr kl_divergence(const TransformedLaw& q) const;

 private:
  Noise& for_source(Noise& noise) const;
  /// The inverse x of y, which rounding may have moved off or past a count: that count if y is its image, and
  /// otherwise a point on the right side of it.
  Expr among_counts(const Expr& x, const Expr& y) const;
  /// The axes of the source's event that the chain treats as a batch.
  int outer_rank() const { return source_.event_rank() - chain_.domain().event_rank(); }

  /// The base with the shapes that the transforms need, and the transforms as one.
  Distribution source_;
  Transform chain_;
};
using TransformedDistribution = Family<TransformedLaw>;

}  // namespace variate
