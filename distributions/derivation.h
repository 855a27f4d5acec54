#pragma once
// How a distribution gets each method from the formulas that its family has. For the library's own sources.

#include "variate/distributions/family.h"

namespace variate {

/// The methods here take arguments of the right dtype and shape. Their results are right outside the
/// support, but may be narrower than the batch, and do not depend on the checks.
struct Distribution::State {
  State(const FamilyDefinition& family, Binding bound);

  bool has(Method method) const;
  /// Whether the law's own formula for the method exists and applies.
  bool owns(Method method) const;
  bool owns_a_tail() const;
  /// The state of the equivalent distribution, if that has the method. Null otherwise.
  const State* lender(Method method) const;
  /// Throws unless it has the method.
  void expect(Method method) const;
  /// A value as the formulas take it: for a support of positions, as an index that is in range.
  Expr formula_argument(const Expr& x) const;

  // derivation.cpp
  Expr log_prob(const Expr& x) const;
  Expr prob(const Expr& x) const;
  Expr statistic(Method method) const;
  Expr sample(Noise& noise) const;
  Expr rsample(Noise& noise) const;
  // tails.cpp
  Expr tail(Method which, const Expr& x) const;
  Expr log_prob_between(const Expr& low, const Expr& high) const;
  // quantiles.cpp
  Expr quantile(const Expr& p) const;
  Expr quantile_at(const Level& level) const;
  /// The draw x, with the derivatives that it has while its level is held fixed.
  Expr with_implicit_gradient(const Expr& x) const;

  /// The same distribution with no checks, which a loop's body could not hold.
  std::shared_ptr<const State> unchecked() const;

  const FamilyDefinition& family;
  const Binding binding;
  // The rest is set only once every parameter is.
  const void* law = nullptr;
  std::optional<Distribution> equivalent;
  Support support;
  Expr like, batch_like;
};

/// The share of a tail below which a window's mass is better had from the density. The midpoint rule's error
/// is about sliver², and that of a difference of tails about a unit step over sliver: they are equal here.
double sliver_width(DType dtype);

}  // namespace variate
