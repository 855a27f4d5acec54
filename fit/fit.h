#pragma once
// Maximum likelihood, with standard errors. See docs/fitting.md.

#include <string>
#include <vector>

#include "variate/executor/executor.h"

namespace variate {

/// What a fit found for one parameter. Each tensor has the parameter's shape.
struct Estimate {
  std::string name;
  /// In the parameter's dtype, ready to feed.
  Tensor value;
  /// In float64, and NaN where the Hessian gives none. The interval lies within the constraint.
  Tensor standard_error, low, high;
};

struct Fit {
  /// Throws if no parameter of that name was fitted.
  const Estimate& operator[](std::string_view name) const;

  /// Whether the estimates are a strict local maximum. If not, `message` says why.
  bool converged = false;
  std::string message;
  double objective = 0;
  /// Of the intervals.
  double level = 0;
  /// In the order of the program's parameters.
  std::vector<Estimate> estimates;
  /// Of all their elements, one after the other.
  Tensor covariance;
};

/// A table of the estimates.
std::string to_string(const Fit& fit);

struct FitOptions {
  /// The confidence level of the intervals.
  double level = 0.95;
  Executor executor = Executor();
};

/// Maximizes the sum of `objective`, a log-likelihood, over the program's trainable parameters, each within
/// its constraint. A parameter starts from its feed, or else its value in the Scope, or else its initial
/// value. The Scope is left as it was. Throws for bad input, but not for a fit that does not converge.
Fit fit(const Program& program, const Expr& objective, const Feeds& feeds = {},
        const FitOptions& options = {});

}  // namespace variate
