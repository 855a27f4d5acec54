#pragma once
// Paddle's optimizers. Their updates are ordinary nodes.

#include <functional>
#include <memory>
#include <string>

#include "variate/core/program.h"
#include "variate/fit/backward.h"

namespace variate {

inline constexpr double default_learning_rate = 0.001;

/// Bounds all of a step's gradients.
using GradientClip = std::function<Exprs(Exprs)>;
/// Each element, by default from -max to max.
GradientClip clip_by_value(double max, std::optional<double> min = {});
/// Scales each gradient down to this length.
GradientClip clip_by_norm(double norm);
/// Scales them all alike, down to this length as one vector.
GradientClip clip_by_global_norm(double norm);

/// A rule that moves parameters against their gradients. It holds settings only, and no state.
///
/// A constrained parameter is moved as the unconstrained numbers that its set's transform maps onto it. The
/// clipping, the weight decay and the state all concern those numbers.
class Optimizer {
 public:
  /// One parameter, as a step finds it or leaves it.
  struct Trainee {
    /// For messages.
    std::string name;
    Expr value, gradient;
    /// In the order of `initial_state`.
    Exprs state;
    std::string constraint = "real";
  };

  virtual ~Optimizer() = default;

  /// Static mode: adds the updates that lower the sum of `loss` to the current Program, and the optimizer's
  /// state as parameters named "<parameter>.<part>". It is `append_backward`, then `apply_gradients`.
  ParameterGradients minimize(const Expr& loss, const Exprs& parameters = {}) const;
  void apply_gradients(const ParameterGradients& gradients) const;

  /// The state before a parameter's first step.
  std::vector<Program::Named> initial_state(const Expr& value, const std::string& constraint = "real") const;
  /// The values and states after one step. It only builds nodes, so it serves either mode.
  std::vector<Trainee> step(std::vector<Trainee> trainees) const;

 protected:
  /// The gradient is clipped first, and then gains `weight_decay` times the parameter.
  Optimizer(const Expr& learning_rate, double weight_decay, GradientClip grad_clip);

 private:
  virtual std::vector<Program::Named> start(const Shape& shape, DType dtype) const = 0;
  /// What to take from a parameter with this gradient. It advances `state`. `rate` is a float64 scalar.
  virtual Expr descent(const Expr& g, const Expr& rate, Exprs& state) const = 0;

  Expr learning_rate_;
  double weight_decay_;
  GradientClip grad_clip_;
};

struct SGDSettings {
  double weight_decay = 0;
  GradientClip grad_clip{};
};

class SGD : public Optimizer {
 public:
  explicit SGD(const Expr& learning_rate = default_learning_rate, const SGDSettings& settings = {});

 private:
  std::vector<Program::Named> start(const Shape& shape, DType dtype) const override;
  Expr descent(const Expr& g, const Expr& rate, Exprs& state) const override;
};

struct MomentumSettings {
  double momentum = 0.9;
  bool use_nesterov = false;
  double weight_decay = 0;
  GradientClip grad_clip{};
};

class Momentum : public Optimizer {
 public:
  explicit Momentum(const Expr& learning_rate = default_learning_rate, const MomentumSettings& settings = {});

 private:
  std::vector<Program::Named> start(const Shape& shape, DType dtype) const override;
  Expr descent(const Expr& g, const Expr& rate, Exprs& state) const override;

  MomentumSettings settings_;
};

struct AdamSettings {
  double beta1 = 0.9, beta2 = 0.999, epsilon = 1e-8;
  bool amsgrad = false;
  double weight_decay = 0;
  GradientClip grad_clip{};
};

class Adam : public Optimizer {
 public:
  explicit Adam(const Expr& learning_rate = default_learning_rate, const AdamSettings& settings = {});

 private:
  std::vector<Program::Named> start(const Shape& shape, DType dtype) const override;
  Expr descent(const Expr& g, const Expr& rate, Exprs& state) const override;

  AdamSettings settings_;
};

/// One of the three by its name, with its settings by theirs. In place of `grad_clip`, the setting
/// "clip_by_value", "clip_by_norm" or "clip_by_global_norm" gives the bound.
std::unique_ptr<Optimizer> optimizer_named(std::string_view name, const Expr& learning_rate,
                                           const Attrs& settings = {});

}  // namespace variate
