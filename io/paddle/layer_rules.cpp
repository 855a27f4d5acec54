// What the layers of a small network emit, in inference.
#include <numbers>

#include "variate/core/fail.h"
#include "variate/io/paddle/rules.h"
#include "variate/ops/arithmetic.h"
#include "variate/ops/checks.h"
#include "variate/ops/elementary.h"
#include "variate/ops/logic.h"
#include "variate/ops/normal.h"
#include "variate/ops/promotion.h"
#include "variate/ops/shapes.h"
#include "variate/ops/statistics.h"

namespace variate::paddle {
namespace {

Expr gelu(const Call& c) {
  const Expr& x = c[0];
  if (!c.attrs.flag("approximate")) return x * ndtr(x);
  constexpr double root_of_two_over_pi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x * sigmoid(2 * root_of_two_over_pi * (x + 0.044715 * x * square(x)));  // (1 + tanh z) / 2
}

Expr dropout(const Call& c) {
  c.expect("is_test", true);
  if (c.attrs.text("mode") == "upscale_in_train") return c[0];
  c.expect("mode", std::string("downgrade_in_infer"));
  return c[0] * cast(1 - reshape(c[2], {}), c[0].dtype());
}

/// The weight and the bias are the optional operands at `first` and after it.
Expr normalized(const Call& c, const Expr& mean, const Expr& variance, std::size_t first,
                const Shape& shape) {
  const auto operand = [&](std::size_t i) { return cast(reshape(c[i], shape), c[0].dtype()); };
  Expr y = (c[0] - mean) / sqrt(variance + c.attrs.number("epsilon"));
  if (c.has(first)) y *= operand(first);
  return c.has(first + 1) ? y + operand(first + 1) : y;
}

Expr layer_norm(const Call& c) {
  const Shape shape = c[0].shape().from(axis_index(c.attrs.integer("begin_norm_axis"), c[0].rank()));
  const Axes axes = Axes::last(shape.rank());
  return normalized(c, mean(c[0], axes, true), var(c[0], axes, false, true), 1, shape);
}

Expr batch_norm(const Call& c) {
  if (!c.attrs.flag("use_global_stats")) {
    c.expect("is_test", true);
    c.expect("trainable_statistics", false);
  }
  if (c.attrs.text("data_format") != "NHWC") c.expect("data_format", std::string("NCHW"));
  const int after_channels = c.attrs.text("data_format") == "NHWC" ? 0 : std::max(c[0].rank() - 2, 0);
  const Shape shape = Shape{dynamic} + Shape::filled(after_channels, 1);
  return normalized(c, reshape(c[1], shape), reshape(c[2], shape), 3, shape);
}

Expr binary_cross_entropy(const Call& c) {
  c.expect("normalize", false);
  if (c.has(2)) fail("pos_weight is not supported");
  const Expr &logit = c[0], &label = c[1];
  const Expr loss = label * softplus(-logit) + (1 - label) * softplus(logit);
  return where(cast(label, DType::int32) == c.attrs.integer("ignore_index"), 0, loss);
}

Expr one_hot(const Call& c) {
  const std::int64_t classes = c.integer(1);
  const Expr check =
      require(c[0] >= 0 && c[0] < classes, c[0], "one_hot: x", fmt::format("a class below {}", classes));
  const Expr marks = unsqueeze(c[0], -1) == arange(0, static_cast<double>(classes));
  return after(cast(marks, DType::float32), {check});
}

}  // namespace

void add_layer_rules(Rules& rules) {
  rules.add({"gelu", "x", "approximate"}, gelu);
  for (const char* name : {"silu", "swish"})
    rules.add({name, "x"}, [](const Call& c) { return c[0] * sigmoid(c[0]); });
  // Paddle's turns NaN into 0.
  rules.add({"relu", "x"}, [](const Call& c) { return where(c[0] > 0, c[0], 0); });
  rules.add({"relu6", "x"}, [](const Call& c) { return clip(c[0], 0, 6); });
  rules.add({"elu", "x", "alpha"},
            [](const Call& c) { return where(c[0] > 0, c[0], c.attrs.number("alpha") * expm1(c[0])); });
  rules.add({"leaky_relu", "x", "negative_slope"},
            [](const Call& c) { return where(c[0] > 0, c[0], c.attrs.number("negative_slope") * c[0]); });
  rules.add({"dropout", "x seed? p?", "is_test mode seed fix_seed"}, dropout);
  rules.add({"layer_norm", "x scale? bias?", "epsilon begin_norm_axis"}, layer_norm);
  for (const char* name : {"batch_norm", "batch_norm_"}) {
    rules.add({name, "x mean variance scale? bias?",
               "is_test momentum epsilon data_format use_global_stats trainable_statistics"},
              batch_norm);
  }
  rules.add({"sigmoid_cross_entropy_with_logits", "x label pos_weight?", "normalize ignore_index"},
            binary_cross_entropy);
  rules.add({"one_hot", "x num_classes"}, one_hot);
}

}  // namespace variate::paddle
