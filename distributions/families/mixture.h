#pragma once

#include "variate/distributions/family.h"

namespace variate {

/// One of the components, picked by a Categorical. They lie along the last axis of their batch.
struct MixtureLaw {
  Distribution mixture, components;
  static constexpr auto name = "MixtureSameFamily";
  static constexpr bool masks_itself = true;
  static constexpr std::array params{Param{"mixture_distribution", &MixtureLaw::mixture},
                                     Param{"component_distribution", &MixtureLaw::components}};

  void prepare();
  Support support() const;
  Expr like() const;
  bool has(Method method) const { return components.has(method); }

  Expr log_prob(const Expr& x) const;
  Expr prob(const Expr& x) const { return average(components.prob(unsqueeze(x, axis()))); }
  Expr tail(Method which, const Expr& x) const;
  Expr log_prob_between(const Expr& low, const Expr& high) const;
  Support quantile_range(const Level& at) const;
  Expr sample(Noise& noise) const;
  Expr mean() const { return average(components.mean(), components.event_rank()); }
  Expr variance() const {
    return average(components.variance() + square(offsets()), components.event_rank());
  }
  Expr covariance() const {
    return average(components.covariance() + unsqueeze(offsets(), -1) * unsqueeze(offsets(), -2), 2);
  }

 private:
  /// The components' axis in one of their draws.
  int axis() const { return -1 - components.event_rank(); }
  /// The weighted mean over the components, whose axis `event_rank` others follow.
  Expr average(const Expr& values, int event_rank = 0) const;
  /// The same for values given, and wanted, as logarithms.
  Expr log_average(const Expr& log_values) const;
  /// The logarithm of a probability. Above 1/2 it comes from `rest`, the mass of the other outcomes.
  Expr log_mass(const Expr& log_masses, const Expr& rest) const;
  /// Each component's mean less the mixture's.
  Expr offsets() const;

  /// `log_weights_` is defined only where the Categorical was given logits.
  Expr weights_, log_weights_;
};
using MixtureSameFamily = Family<MixtureLaw>;

}  // namespace variate
