#pragma once
// Finding the maximum of a smooth function, and telling whether it is one.

#include <functional>
#include <vector>

#include "variate/fit/dense.h"

namespace variate::dense {

struct SmoothFunction {
  /// The value, which is -inf at a bad point. It writes the gradient.
  std::function<double(const Vector& x, Vector& gradient)> value;
  std::function<Matrix(const Vector& x)> hessian;
  /// Whether the last point was bad because the function is -inf there, and not because it could not be
  /// computed.
  std::function<bool()> is_impossible;
};

enum class Verdict {
  maximum,
  /// The function is at its highest, but does not change along some direction.
  singular,
  /// It has all but stopped rising, while its curvature fades.
  levels_off,
  /// It has a slope that no step could use up.
  still_rises,
};

struct Maximum {
  Verdict verdict;
  Vector x;
  double value;
  /// The coordinates that the verdict is about.
  std::vector<Index> involved{};
  /// For a `maximum`, B with B Bᵀ the inverse of minus the Hessian. If `singular`, the same holds for the
  /// coordinates that are not involved.
  Matrix spread{};
};

/// The function must be finite at `start`.
Maximum maximize(const SmoothFunction& function, const Vector& start);

}  // namespace variate::dense
