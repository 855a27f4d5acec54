#pragma once
// What a fit and a LogDensity share: a program's parameters, seen as one vector of unconstrained numbers.

#include <span>
#include <string>
#include <vector>

#include "variate/distributions/transform.h"
#include "variate/executor/executor.h"

namespace variate {

/// "scale" for a scalar, and "weights[2, 0]" and so on for each element of any other shape.
std::vector<std::string> element_names(const std::string& name, const Shape& shape);

/// An objective and its data, in float64, as a function of a point. The point holds the program's trainable
/// parameters in their order, each before the transform onto its constraint.
class FlatModel {
 public:
  struct Part {
    Parameter parameter;
    Transform onto;
    /// An input for its stretch of the point, and the parameter's value there: in float64, and in its own
    /// dtype.
    Expr free, value, rounded;
  };

  FlatModel(const Program& program, const Expr& objective, const Feeds& feeds, Executor executor);

  std::int64_t dim() const { return std::ssize(names_); }
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<Part>& parts() const { return parts_; }
  /// One of the parts' expressions, for each part.
  Exprs each(Expr Part::*member) const;
  /// The sum of the objective.
  const Expr& objective() const { return objective_; }

  /// The point for these values. A parameter that has none takes the one that it had when the model was made:
  /// its feed, or else its value in the Scope, or else its initial value.
  std::vector<double> unconstrain(const Feeds& values = {}) const;
  /// The parameters' values, in their own dtypes.
  Feeds constrain(std::span<const double> point);
  /// Any value that the objective is made from, at a point.
  Tensor evaluate(const Expr& value, std::span<const double> point);

  /// New inputs in the shapes of `like`, for `feeds_from`.
  Exprs add_inputs(const Exprs& like);
  /// Feeds these inputs with one stretch of `numbers` after another.
  static Feeds feeds_from(double* numbers, const Exprs& inputs);

  /// Binds `fetches` to the data, to `more` feeds, and to the caller's memory for the point and the results.
  Function compile(const Exprs& fetches, double* point, double* results, const Feeds& more = {});
  /// Every call uses this noise, so an objective with draws is still a function of the point.
  Generator generator() const { return generator_; }

 private:
  Tensor present_value(const Parameter& parameter, const Feeds& feeds);
  Expr add_input(const Shape& shape);

  Program program_;
  Executor executor_;
  Generator generator_;
  /// The inputs, and the parameters that are not trainable.
  Feeds data_;
  /// One for each part.
  Feeds starts_;
  std::vector<Part> parts_;
  std::vector<std::string> names_;
  Expr objective_;
};

/// A scalar of a FlatModel with its gradient, bound for an inner loop.
class Slope {
 public:
  Slope(FlatModel& model, const Expr& target);

  /// The target at the point. Where a check fails, or it or its gradient is not finite, it is -inf and the
  /// gradient is 0. Both spans have the model's `dim`. Allocates nothing.
  double operator()(std::span<const double> point, std::span<double> gradient) noexcept;
  /// Of the last call.
  Status status() const { return status_; }
  /// Whether the target itself was -inf.
  bool was_impossible() const;
  std::string error() const;

 private:
  std::vector<std::string> names_;
  Generator generator_;
  /// The results are the target, then its gradient.
  std::vector<double> point_, results_;
  Function function_;
  Status status_ = Status::ok;
};

}  // namespace variate
