// What all optimizers share. Their rules are in optimizer_rules.cpp.

#include "variate/fit/optimizers.h"

#include <cmath>
#include <limits>
#include <set>

#include "variate/core/autodiff.h"
#include "variate/core/fail.h"
#include "variate/distributions/transform.h"
#include "variate/fit/parameters.h"
#include "variate/ops/checks.h"

namespace variate {
namespace {

/// In float64, where the squares of a float32 gradient that explodes do not overflow.
Expr squared_length(const Expr& g) { return sum(square(cast(g, DType::float64))); }

Expr shortened(const Expr& g, const Expr& squared_length, double norm) {
  return g * cast(norm / maximum(sqrt(squared_length), norm), g.dtype());
}

void expect_norm(double norm) {
  if (!(norm > 0 && std::isfinite(norm))) fail("the norm to clip to is {}, expected positive", norm);
}

/// A parameter as numbers that may take any value.
class Unconstrained {
 public:
  Unconstrained(const Expr& value, const std::string& constraint, const std::string& name)
      : set_(constraint_named(constraint)), place_(fmt::format("parameter '{}'", name)), numbers_(value) {
    if (set_.joint == nullptr && !set_.whole && set_.low == -infinity) return;
    onto_ = set_.onto();
    const Expr inside = require(set_.low < value && value < set_.high, value, place_ + ": the value",
                                fmt::format("a number inside '{}': no step can leave its edge", set_.name));
    numbers_ = onto_->inverse(after(value, {inside}));
  }

  const Expr& numbers() const { return numbers_; }

  /// The gradient for the numbers, from that for the parameter.
  Expr gradient(const Expr& g) const {
    return onto_ ? gradients({onto_->forward(numbers_)}, {numbers_}, {g})[0] : g;
  }

  /// The parameter at other numbers. It is rounded towards the inside, since an edge would hold it for ever.
  Expr value_at(const Expr& numbers) const {
    if (!onto_) return numbers;
    const bool single = numbers.dtype() == DType::float32;
    const double least = single ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
    Expr value = onto_->forward(numbers);
    if (set_.low == 0) value = maximum(value, least);
    if (set_.high == 1) value = minimum(value, 1 - unit_step(numbers.dtype()) / 2);
    return checked_in(set_.name, value, place_ + ": the value after the step");
  }

 private:
  const Constraint& set_;
  std::string place_;
  std::optional<Transform> onto_;
  Expr numbers_;
};

/// Names that neither the current Program nor its startup program has taken.
class FreeNames {
 public:
  FreeNames() {
    for (const Program& program : {default_main_program(), default_startup_program()}) {
      for (const Program::Input& input : program.inputs()) taken_.insert(input.name);
      for (const Parameter& parameter : program.parameters()) taken_.insert(parameter.name);
    }
  }

  std::string take(const std::string& wanted) {
    std::string name = wanted;
    for (int count = 2; !taken_.insert(name).second; ++count) name = fmt::format("{}_{}", wanted, count);
    return name;
  }

 private:
  std::set<std::string> taken_;
};

}  // namespace

GradientClip clip_by_value(double max, std::optional<double> min) {
  const double low = min.value_or(-max);
  if (!(low <= max)) fail("the range to clip to is from {} to {}, expected ends in order", low, max);
  return [=](Exprs slopes) {
    for (Expr& g : slopes) g = clip(g, low, max);
    return slopes;
  };
}

GradientClip clip_by_norm(double norm) {
  expect_norm(norm);
  return [=](Exprs slopes) {
    for (Expr& g : slopes) g = shortened(g, squared_length(g), norm);
    return slopes;
  };
}

GradientClip clip_by_global_norm(double norm) {
  expect_norm(norm);
  return [=](Exprs slopes) {
    Expr total = 0.0;
    for (const Expr& g : slopes) total += squared_length(g);
    for (Expr& g : slopes) g = shortened(g, total, norm);
    return slopes;
  };
}

Optimizer::Optimizer(const Expr& learning_rate, double weight_decay, GradientClip grad_clip)
    : weight_decay_(weight_decay), grad_clip_(std::move(grad_clip)) {
  if (learning_rate.shape().size() != 1)
    fail("the learning rate has shape {}, expected one number", learning_rate.shape());
  if (const Tensor* rate = constant_value(learning_rate)) {
    if (const auto number = rate->item<double>(); !(number >= 0 && std::isfinite(number)))
      fail("the learning rate is {}, expected 0 or more", number);
  }
  if (!(weight_decay >= 0 && std::isfinite(weight_decay)))
    fail("weight_decay is {}, expected 0 or more", weight_decay);
  learning_rate_ = reshape(cast(learning_rate, DType::float64), {});
}

std::vector<Program::Named> Optimizer::initial_state(const Expr& value, const std::string& constraint) const {
  return start(Unconstrained(value, constraint, "").numbers().shape(), value.dtype());
}

std::vector<Optimizer::Trainee> Optimizer::step(std::vector<Trainee> trainees) const {
  std::vector<Unconstrained> views;
  Exprs slopes;
  for (const Trainee& trainee : trainees) {
    const Expr &value = trainee.value, &g = trainee.gradient;
    at_place(fmt::format("parameter '{}'", trainee.name), [&] {
      if (!is_float(value.dtype()) || !may_match(g.type(), value.type()))
        fail("it is {}{}, and its gradient {}{}", value.dtype(), value.shape(), g.dtype(), g.shape());
      const Unconstrained& view = views.emplace_back(value, trainee.constraint, trainee.name);
      const std::size_t parts = start(view.numbers().shape(), value.dtype()).size();
      if (trainee.state.size() != parts)
        fail("its state has {} parts, expected {}", trainee.state.size(), parts);
      slopes.push_back(view.gradient(g));
    });
  }
  if (grad_clip_) slopes = grad_clip_(std::move(slopes));
  for (std::size_t i = 0; i < trainees.size(); ++i) {
    const Expr& x = views[i].numbers();
    const Expr g = weight_decay_ == 0 ? slopes.at(i) : slopes.at(i) + weight_decay_ * x;
    trainees[i].value = views[i].value_at(x - descent(g, learning_rate_, trainees[i].state));
  }
  return trainees;
}

void Optimizer::apply_gradients(const ParameterGradients& gradients) const {
  if (Program::current() == nullptr)
    fail("an optimizer's updates need static mode; use `step` in dynamic mode");
  Program program = default_main_program();
  FreeNames names;
  std::vector<Parameter> parts;
  std::vector<Trainee> trainees;
  for (const auto& [value, gradient] : gradients) {
    const Parameter* parameter = program.parameter_of(value);
    if (parameter == nullptr) fail("only a parameter of the current Program can be updated");
    // An earlier optimizer's update is built upon, not dropped.
    Trainee trainee{parameter->name, program.updated(value), gradient, {}, parameter->constraint};
    at_place(fmt::format("parameter '{}'", trainee.name), [&] {
      for (const Program::Named& part : initial_state(trainee.value, trainee.constraint)) {
        const std::string name = names.take(trainee.name + "." + part.name);
        trainee.state.push_back(placeholder(part.value.type(), name));
        parts.push_back(
            {.name = name, .value = trainee.state.back(), .initial = part.value, .trainable = false});
      }
    });
    trainees.push_back(std::move(trainee));
  }
  trainees = step(std::move(trainees));

  auto part = parts.begin();
  for (std::size_t i = 0; i < trainees.size(); ++i) {
    program.set_update(gradients[i].parameter, trainees[i].value);
    for (const Expr& next : trainees[i].state) program.set_update(declare_parameter(*part++), next);
  }
}

ParameterGradients Optimizer::minimize(const Expr& loss, const Exprs& parameters) const {
  return at_place("minimize", [&] {
    ParameterGradients gradients = append_backward(loss, parameters);
    if (gradients.empty())
      fail("no gradient of the loss reaches a trainable parameter of the current Program");
    apply_gradients(gradients);
    return gradients;
  });
}

}  // namespace variate
