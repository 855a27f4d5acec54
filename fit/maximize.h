#pragma once
// Finding the maximum of a smooth function, and telling whether it is one.

#include <Eigen/Core>
#include <functional>
#include <vector>

namespace variate {

struct SmoothFunction {
  /// The value, which is -inf at a bad point. It writes the gradient.
  std::function<double(const Eigen::VectorXd& x, Eigen::VectorXd& gradient)> value;
  std::function<Eigen::MatrixXd(const Eigen::VectorXd& x)> hessian;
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
  Eigen::VectorXd x;
  double value;
  /// The coordinates that the verdict is about.
  std::vector<Eigen::Index> involved{};
  /// For a `maximum`, B with B Bᵀ the inverse of minus the Hessian. If `singular`, the same holds for the
  /// coordinates that are not involved.
  Eigen::MatrixXd spread{};
};

/// The function must be finite at `start`.
Maximum maximize(const SmoothFunction& function, const Eigen::VectorXd& start);

}  // namespace variate
