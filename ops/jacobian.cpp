#include "variate/ops/jacobian.h"

#include "variate/core/autodiff.h"
#include "variate/core/fail.h"
#include "variate/core/primitives.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/builtins.h"
#include "variate/ops/joining.h"
#include "variate/ops/logic.h"
#include "variate/ops/promotion.h"
#include "variate/ops/shapes.h"
#include "variate/ops/views.h"

namespace variate {
namespace {

constexpr std::int64_t most_sweeps = 1024;

bool can_sweep(const Expr& x) { return x.shape().is_static() && x.shape().size() <= most_sweeps; }

/// The gradient in `x` of each element of `y`, whose shape is fixed.
Expr rows(const Expr& y, const Expr& x) {
  const Shape& shape = y.shape();
  if (shape.size() == 0)
    return broadcast_like(full_like(x, 0), shape_only(shape + Shape::filled(x.rank(), 1)));
  const Expr position = reshape_like(arange(0, static_cast<double>(shape.size())), y);
  Exprs parts;
  for (std::int64_t i = 0; i < shape.size(); ++i)
    parts.push_back(gradients({y}, {x}, {cast(position == i, y.dtype())})[0]);
  for (int axis = shape.rank(); axis-- > 0;) {
    Exprs stacks;
    for (auto first = parts.begin(); first != parts.end(); first += shape[axis])
      stacks.push_back(stack({first, first + shape[axis]}));
    parts = std::move(stacks);
  }
  return parts[0];
}

/// A gradient is linear in its weights, and its Jacobian in them is the transpose of the one that is wanted.
Expr columns(const Expr& y, const Expr& x) {
  const Expr weights = full_like(y, 0);
  const Expr transposed = rows(gradients({y}, {x}, {weights})[0], weights);
  Shape order;
  for (int axis = 0; axis < transposed.rank(); ++axis) order.push_back((axis + x.rank()) % transposed.rank());
  return transpose(transposed, order);
}

}  // namespace

Expr jacobian(const Expr& y, const Expr& x) {
  if (can_sweep(y) && (!can_sweep(x) || y.shape().size() <= x.shape().size())) return rows(y, x);
  if (can_sweep(x)) return columns(y, x);
  fail("jacobian: the shapes are {} and {}, expected one with no -1 and at most {} elements", y.shape(),
       x.shape(), most_sweeps);
}

Expr hessian(const Expr& target, const Expr& x) {
  if (!can_sweep(x))
    fail("hessian: x has shape {}, expected no -1 and at most {} elements", x.shape(), most_sweeps);
  return rows(gradients(target, {x})[0], x);
}

void register_jacobians(Registry& registry) {
  registry.add({"jacobian", "y x"}, [](const Exprs& x, const Attrs&) { return jacobian(x[0], x[1]); });
  registry.add({"hessian", "target x"}, [](const Exprs& x, const Attrs&) { return hessian(x[0], x[1]); });
}

}  // namespace variate
