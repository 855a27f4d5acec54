// The random ops. They draw from the same laws as Paddle's, with Variate's generator.
#include "variate/core/fail.h"
#include "variate/io/paddle/rules.h"
#include "variate/ops/arithmetic.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/logic.h"
#include "variate/ops/promotion.h"
#include "variate/ops/random.h"
#include "variate/ops/shapes.h"
#include "variate/ops/statistics.h"
#include "variate/ops/weighted_index.h"

namespace variate::paddle {
namespace {

/// As in Paddle, an op with a seed of its own gives the same numbers on every run.
Noise noise_like(const Call& c, const Expr& like) {
  const auto seed = static_cast<std::uint64_t>(c.attrs.integer("seed"));
  return Noise(cast(like, c.attrs.dtype("dtype")), seed == 0 ? DrawKeys() : DrawKeys(Generator{seed, 0}));
}

Expr shape_operand(const Call& c) {
  const Sizes sizes(c.operands[0]);
  if (!sizes.fixed.is_static()) fail("the shape {} has a -1", sizes.fixed);
  return sizes.like();
}

Expr uniform(const Call& c, const Expr& like, double low, double high) {
  return low + (high - low) * noise_like(c, like).uniform();
}

Expr multinomial(const Call& c) {
  const std::int64_t count = c.integer(1);
  if (count > 1) c.expect("replacement", true);
  const Expr weights = unsqueeze(c[0], -2);
  const Expr like = broadcast_like(full({count}, 0, c[0].dtype()), mean(weights, -1));
  return weighted_index(weights, Noise(like).uniform());
}

}  // namespace

void add_draw_rules(Rules& rules) {
  rules.add({"uniform", "shape min max", "dtype seed"},
            [](const Call& c) { return uniform(c, shape_operand(c), c.number(1), c.number(2)); });
  rules.add({"uniform_random_batch_size_like", "x",
             "shape input_dim_idx output_dim_idx min max seed diag_num diag_step diag_val dtype"},
            [](const Call& c) {
              c.expect("diag_num", std::int64_t{0});
              return uniform(c, batch_size_like(c), c.attrs.number("min"), c.attrs.number("max"));
            });
  rules.add({"gaussian", "shape", "mean std seed dtype"}, [](const Call& c) {
    return c.attrs.number("mean") + c.attrs.number("std") * noise_like(c, shape_operand(c)).normal();
  });
  rules.add({"bernoulli", "x"},
            [](const Call& c) { return cast(Noise(c[0]).uniform() < c[0], c[0].dtype()); });
  rules.add({"binomial", "count prob"}, [](const Call& c) {
    const Expr probs = cast(c[1], DType::float64);
    return cast(Noise(probs).binomial(cast(c[0], DType::float64), probs), DType::int64);
  });
  rules.add({"poisson", "x"}, [](const Call& c) { return Noise(c[0]).poisson(c[0]); });
  rules.add({"standard_gamma", "x"}, [](const Call& c) { return random_gamma(c[0]); });
  rules.add({"dirichlet", "alpha"}, [](const Call& c) { return softmax(Noise(c[0]).log_gamma(c[0])); });
  rules.add({"multinomial", "x num_samples", "replacement"}, multinomial);
}

}  // namespace variate::paddle
