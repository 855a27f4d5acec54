#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "variate/executor/executor.h"

namespace variate {

/// A log density for a sampler: bound to its data, with the program's trainable parameters as one vector of
/// unconstrained numbers. It computes in float64. One thread at a time may use it; make one for each chain.
class LogDensity {
 public:
  /// The density is the sum of `log_density`. The feeds are read where they lie, on every call.
  LogDensity(const Program& program, const Expr& log_density, const Feeds& feeds = {},
             Executor executor = Executor());
  LogDensity(LogDensity&&) noexcept;
  LogDensity& operator=(LogDensity&&) noexcept;
  ~LogDensity();

  std::int64_t dim() const;
  /// One for each number of a point, such as "tau" or "eta[3]".
  const std::vector<std::string>& names() const;

  struct Result {
    double value;
    Status status;
  };
  /// The log density of the point, which includes the log-Jacobians of the transforms. At a bad point the
  /// value is -inf, the gradient is 0 and the status is not `ok`. Allocates nothing.
  Result value_and_gradient(std::span<const double> point, std::span<double> gradient) noexcept;
  /// What was wrong with the last point, or nothing.
  std::string error() const;

  /// The parameters' values at a point, by name.
  Feeds constrain(std::span<const double> point);
  /// The point for these values. A parameter that has none takes its starting value.
  std::vector<double> unconstrain(const Feeds& values = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace variate
