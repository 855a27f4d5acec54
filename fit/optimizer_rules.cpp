#include <cmath>

#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/core/signature.h"
#include "variate/distributions/formula.h"
#include "variate/fit/initializers.h"
#include "variate/fit/optimizers.h"

namespace variate {
namespace {

using State = std::vector<Program::Named>;

Expr zeros(const Shape& shape, DType dtype) { return Initializer::constant()(shape, dtype); }

void expect_fraction(const char* name, double value) {
  if (!(value >= 0 && value < 1)) fail("{} is {}, expected 0 or more and below 1", name, value);
}

GradientClip clip_of(const Attrs& a) {
  const bool value = a.has("clip_by_value"), norm = a.has("clip_by_norm"),
             global = a.has("clip_by_global_norm");
  if ((value && (norm || global)) || (norm && global)) fail("gradients can be clipped in one way only");
  if (value) return clip_by_value(a.number("clip_by_value"));
  if (norm) return clip_by_norm(a.number("clip_by_norm"));
  return global ? clip_by_global_norm(a.number("clip_by_global_norm")) : GradientClip();
}

/// The settings that all have, once `a` is known to hold no others but `own`.
template <class Settings>
Settings common_settings(const Attrs& a, const std::string& own) {
  Signature("", "", own + " weight_decay clip_by_value clip_by_norm clip_by_global_norm").check_names(a);
  return {.weight_decay = a.number("weight_decay", 0), .grad_clip = clip_of(a)};
}

}  // namespace

SGD::SGD(const Expr& learning_rate, const SGDSettings& settings)
    : Optimizer(learning_rate, settings.weight_decay, settings.grad_clip) {}

State SGD::start(const Shape& /*shape*/, DType /*dtype*/) const { return {}; }

Expr SGD::descent(const Expr& g, const Expr& rate, Exprs& /*state*/) const {
  return cast(rate, g.dtype()) * g;
}

Momentum::Momentum(const Expr& learning_rate, const MomentumSettings& settings)
    : Optimizer(learning_rate, settings.weight_decay, settings.grad_clip), settings_(settings) {
  if (!(settings.momentum >= 0 && settings.momentum <= 1))
    fail("momentum is {}, expected from 0 to 1", settings.momentum);
}

State Momentum::start(const Shape& shape, DType dtype) const { return {{"velocity", zeros(shape, dtype)}}; }

Expr Momentum::descent(const Expr& g, const Expr& rate, Exprs& state) const {
  const double mu = settings_.momentum;
  Expr& velocity = state[0];
  velocity = mu * velocity + g;
  return cast(rate, g.dtype()) * (settings_.use_nesterov ? g + mu * velocity : velocity);
}

Adam::Adam(const Expr& learning_rate, const AdamSettings& settings)
    : Optimizer(learning_rate, settings.weight_decay, settings.grad_clip), settings_(settings) {
  expect_fraction("beta1", settings.beta1);
  expect_fraction("beta2", settings.beta2);
  if (!(settings.epsilon >= 0)) fail("epsilon is {}, expected 0 or more", settings.epsilon);
}

/// The powers are float64 for any parameter: in float32, 1 - 0.999 has four digits.
State Adam::start(const Shape& shape, DType dtype) const {
  State state{{"moment1", zeros(shape, dtype)},
              {"moment2", zeros(shape, dtype)},
              {"beta1_pow", Tensor(settings_.beta1)},
              {"beta2_pow", Tensor(settings_.beta2)}};
  if (settings_.amsgrad) state.push_back({"moment2_max", zeros(shape, dtype)});
  return state;
}

Expr Adam::descent(const Expr& g, const Expr& rate, Exprs& state) const {
  const double beta1 = settings_.beta1, beta2 = settings_.beta2;
  Expr &m = state[0], &v = state[1], &beta1_pow = state[2], &beta2_pow = state[3];
  const Expr root = sqrt(1 - beta2_pow);
  const Expr size = cast(rate * root / (1 - beta1_pow), g.dtype());
  const Expr epsilon = cast(settings_.epsilon * root, g.dtype());
  m = beta1 * m + (1 - beta1) * g;
  v = beta2 * v + (1 - beta2) * g * g;
  beta1_pow *= beta1;
  beta2_pow *= beta2;
  if (settings_.amsgrad) state[4] = maximum(state[4], v);
  return size * (m / (sqrt(settings_.amsgrad ? state[4] : v) + epsilon));
}

std::unique_ptr<Optimizer> optimizer_named(std::string_view name, const Expr& learning_rate,
                                           const Attrs& settings) {
  if (name == "SGD") return std::make_unique<SGD>(learning_rate, common_settings<SGDSettings>(settings, ""));
  if (name == "Momentum") {
    auto own = common_settings<MomentumSettings>(settings, "momentum use_nesterov");
    own.momentum = settings.number("momentum", own.momentum);
    own.use_nesterov = settings.flag("use_nesterov");
    return std::make_unique<Momentum>(learning_rate, own);
  }
  if (name != "Adam") fail_unknown("optimizer", name, {"SGD", "Momentum", "Adam"});
  auto own = common_settings<AdamSettings>(settings, "beta1 beta2 epsilon amsgrad");
  own.beta1 = settings.number("beta1", own.beta1);
  own.beta2 = settings.number("beta2", own.beta2);
  own.epsilon = settings.number("epsilon", own.epsilon);
  own.amsgrad = settings.flag("amsgrad");
  return std::make_unique<Adam>(learning_rate, own);
}

}  // namespace variate
