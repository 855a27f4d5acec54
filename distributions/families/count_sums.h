#pragma once
// Expectations over a count, in a number of terms that does not grow with its spread. A wide mass function
// is smooth, so its sum is an integral, and the trapezoid rule converges on that exponentially.

#include "variate/distributions/formula.h"

namespace variate {

/// A parameter in float64, with a last axis for the nodes.
Expr beside_nodes(const Expr& x);

/// Points along a last axis, each of which stands for `width` counts.
struct CountNodes {
  static constexpr int bell_count = 128;

  /// For a count from 0 to `highest` whose variance is at most its mean, as Poisson's and Binomial's is.
  static CountNodes bell_shaped(const Expr& mean, const Expr& variance, const Expr& highest = infinity,
                                int count = bell_count);
  /// The `count` for so many trials: fewer than usual where they are a small constant.
  static int count_for(const Expr& trials);
  /// For a mass that lies from `low` to `high`, and may pile up near `low`. Not all nodes are whole numbers.
  static CountNodes skewed(const Expr& low, const Expr& high);

  /// The mean of `values`, given with the mass's logarithm at the nodes.
  Expr mean_of(const Expr& values, const Expr& log_mass) const {
    return sum(strong_multiply(strong_multiply(width, exp(log_mass)), values), -1);
  }

  Expr k, width;
};

/// The entropy of Poisson or Binomial: the sum, or past a variance of 1e8 the series about the Normal's,
/// whose next term is below 1e-16. `skew` is the square of the third cumulant over the second.
Expr bell_entropy(const Expr& summed, const Expr& variance, const Expr& skew);

}  // namespace variate
