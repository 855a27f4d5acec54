#include "variate/ops/fed_sizes.h"

#include <cmath>

#include "variate/core/fail.h"
#include "variate/core/primitives.h"
#include "variate/core/program.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/builtins.h"
#include "variate/ops/patterns.h"
#include "variate/ops/shapes.h"

namespace variate {
namespace {

std::int64_t as_size(const Tensor& number) {
  if (number.size() != 1) fail("got shape {}, expected one whole number", number.shape());
  const auto value = number.item<double>();
  if (!(value >= 0 && value <= 0x1p53 && value == std::floor(value)))
    fail("got {}, expected a whole number from 0 to 2^53", value);
  return static_cast<std::int64_t>(value);
}

/// Something of shape [count].
Expr as_axis(Expr count) {
  while (is_after(count)) count = Expr(count->args[0]);
  if (const Tensor* number = constant_value(count)) return broadcast_to(false, {as_size(*number)});
  if (is_size(count)) {
    const Shape axes = Axes::of(count->attrs).resolve(count->args[0].rank());
    if (axes.rank() == 1) return iota(count->args[0], static_cast<int>(axes[0]));
  }
  fail(
      "the count must be a whole number, a data_size or the size of one axis, since shapes are fixed before "
      "a run");
}

}  // namespace

Expr data_size(const std::string& name) { return size(data(name, {dynamic, 0}, DType::int64), 0); }

Expr replicate(const Expr& x, const Expr& count) {
  Expr like = at_place("replicate", [&] { return as_axis(count); });
  for (int axis = 0; axis < x.rank(); ++axis) like = unsqueeze(like, -1);
  return broadcast_like(x, like);
}

Shape size_input_shape(const Tensor& fed) { return {as_size(fed), 0}; }

void register_fed_sizes(Registry& registry) {
  registry.add({"replicate", "x count"}, [](const Exprs& x, const Attrs&) { return replicate(x[0], x[1]); });
}

}  // namespace variate
