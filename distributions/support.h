#pragma once

#include <functional>
#include <string>

#include "variate/distributions/constraint.h"

namespace variate {

/// Where a distribution's draws, or a transform's values, lie: a constraint whose ends may be tensors.
struct Support {
  Support(const Constraint& kind = real);

  int event_rank() const { return kind.event_rank; }
  /// The same set for each part of a larger event.
  Support widened_by(int rank) const;
  /// The same set, for a family whose checks keep the ends that are tensors finite.
  Support with_finite_ends() const;
  /// The ends, infinite ones too.
  Expr lowest() const { return low.defined() ? low : Expr(-infinity); }
  Expr highest() const { return high.defined() ? high : Expr(infinity); }
  /// The lower or the upper end if it belongs to the set, and otherwise undefined.
  Expr closed_end(bool is_low) const;

  // These three are false at NaN, and undefined where there is nothing to test, as on the whole real line.
  /// Where an element lies beyond an end.
  Expr is_below(const Expr& x) const;
  Expr is_above(const Expr& x) const;
  /// One flag for each event.
  Expr excludes(const Expr& x) const;

  /// One flag for each event. False at NaN and, unless the constraint has them, at the infinities.
  Expr contains(const Expr& value) const;
  /// The transform from unconstrained numbers onto the set.
  Transform onto() const;

  Constraint kind;
  /// Undefined for an end that is always infinite.
  Expr low, high;
  /// Whether those that are defined are known to be finite.
  bool has_finite_ends = false;
  /// As the constraint's, but it may hold parameters.
  std::function<Expr(const Expr& x)> joint;
  /// Whether it is made of separate points. They need not be whole numbers, once transformed.
  bool discrete;
  /// Whether the points are positions along an axis. Formulas then get them as int64, always in range,
  /// and `sample`, `mode` and `quantile` give int64.
  bool indices = false;
};

/// From low to high, with those ends that are finite.
Support between(const Expr& low, const Expr& high);
Support at_least(const Expr& low);
/// The whole numbers from low to high.
Support whole_between(const Expr& low, const Expr& high);
/// The positions along the last axis of `like`.
Support positions_of(const Expr& like);

/// `where(condition, value, otherwise)`, or just `otherwise` if the condition is undefined.
Expr masked(const Expr& condition, const Expr& value, const Expr& otherwise);
/// `a || b`, where an undefined mask counts as false.
Expr either(const Expr& a, const Expr& b);

}  // namespace variate
