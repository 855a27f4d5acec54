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
  // window.cpp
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

/// While it lives, the distributions and transforms that this thread makes leave the checks to their holder.
class UncheckedScope {
 public:
  UncheckedScope();
  UncheckedScope(const UncheckedScope&) = delete;
  UncheckedScope& operator=(const UncheckedScope&) = delete;
  ~UncheckedScope();

 private:
  Validation outer_;
};

/// Whether it has other distributions among its parameters.
bool is_made_of_others(const FamilyDefinition& family);

inline bool is_logarithm(Method tail) {
  return tail == Method::log_cdf || tail == Method::log_survival_function;
}
inline bool is_lower(Method tail) { return tail == Method::cdf || tail == Method::log_cdf; }

/// A closed end of a continuous support.
struct End {
  Expr at;
  bool is_low;
  Expr density;
};

/// `mass`, a cdf or survival function, with the one-sided slope that a logarithm loses at this end.
Expr with_slope_at_end(Method tail, const Expr& mass, const Expr& x, const End& end);

}  // namespace variate
