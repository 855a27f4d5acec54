#include "variate/ops/reductions.h"

#include "variate/core/fail.h"
#include "variate/ops/arithmetic.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/builtins.h"
#include "variate/ops/dtype_attr.h"
#include "variate/ops/identities.h"
#include "variate/ops/kinds.h"
#include "variate/ops/logic.h"
#include "variate/ops/promotion.h"
#include "variate/ops/shapes.h"

namespace variate {
namespace {

struct Reduction : StridedOp {
  Reduction(const char* name, Combine combine)
      : StridedOp({name, "x", "axis keepdim"}, Kind::accumulate, 1, combine) {}

  static Shape reduced_shape(const Shape& shape, const Attrs& attrs, bool keepdim) {
    const Shape axes = Axes::of(attrs).resolve(shape.rank());
    Shape result;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (keepdim || !axes.contains(axis)) result.push_back(axes.contains(axis) ? 1 : shape[axis]);
    }
    return result;
  }
  static Axes axes_of(const Expr& node) { return Axes::of(node->attrs).resolve(node->args[0].rank()); }
  /// A value in the result's shape, lined up with the argument's axes.
  static Expr aligned(const Expr& value, const Expr& node) {
    return node->attrs.flag("keepdim") ? value : unsqueeze(value, axes_of(node));
  }

  void prepare(Exprs& args, Attrs& /*attrs*/) const override { args[0] = as_summand(args[0]); }
  Type infer(Types args, const Attrs& attrs) const override {
    return {args[0].dtype, reduced_shape(args[0].shape, attrs, attrs.flag("keepdim")), args[0].weak};
  }
  Layout layout(Types args, const Shape& /*result*/, const Attrs& attrs) const override {
    return {broadcast_strides(reduced_shape(args[0].shape, attrs, true), args[0].shape.rank())};
  }
  Expr simplify(const Expr& node) const override {
    const Expr& x = node->args[0];
    return x.shape().squeezed() == node.shape().squeezed() ? reshape_like(x, shape_only(node.shape())) : node;
  }
};

struct Sum : Reduction {
  Sum() : Reduction("sum", Combine::sum) {}
  Exprs grad(const Backward& b) const override { return {broadcast_like(aligned(b.g(), b.y), b.arg(0))}; }
  Expr simplify(const Expr& node) const override {
    const Expr &x = node->args[0], narrow = before_broadcast(x);
    if (!is_float(x.dtype()) || x.shape().size() <= 1) return Reduction::simplify(node);
    if (const Expr inner = negated(x); inner.defined()) return 0 - apply({inner}, node->attrs);
    return narrow.node() == x.node() ? Reduction::simplify(node) : sum_of_copies(node, narrow);
  }
  /// Along an axis that a broadcast made, a sum is a product.
  static Expr sum_of_copies(const Expr& node, const Expr& narrow) {
    const Shape &wide = node->args[0].shape(), axes = axes_of(node).resolve(wide.rank());
    const Shape padded = Shape::filled(wide.rank() - narrow.rank(), 1) + narrow.shape();
    Shape copied;
    for (const std::int64_t axis : axes) {
      if (padded[axis] != wide[axis]) copied.push_back(axis);
    }
    const Expr partial = sum(reshape_like(narrow, shape_only(padded)), axes, node->attrs.flag("keepdim"));
    return broadcast_like(copied.empty() ? partial : partial * planned_size(wide, copied),
                          shape_only(node.shape()));
  }
};

struct Prod : Reduction {
  Prod() : Reduction("prod", Combine::prod) {}
  /// y / x, arranged so that zeros keep their first and second derivatives.
  Exprs grad(const Backward& b) const override {
    const Expr& x = b.arg(0);
    const Axes axes = axes_of(b.y);
    const Expr is_zero = x == 0, nonzero = where(is_zero, 1, x), zero = where(is_zero, x, 0);
    const Expr other_count = sum(is_zero, axes, true) - is_zero;
    const Expr other_zeros =
        where(other_count == 0, 1, where(other_count == 1, sum(zero, axes, true) - zero, 0));
    return {strong_multiply(aligned(b.g(), b.y), prod(nonzero, axes, true) / nonzero * other_zeros)};
  }
};

template <Combine Which>
struct Extreme : Reduction {
  Extreme() : Reduction(Which == Combine::max ? "max" : "min", Which) {}
  Type infer(Types args, const Attrs& attrs) const override {
    for (const std::int64_t axis : Axes::of(attrs).resolve(args[0].shape.rank())) {
      if (args[0].shape[axis] == 0 && !is_float(args[0].dtype))
        fail("axis {} of {} is empty", axis, args[0].shape);
    }
    return Reduction::infer(args, attrs);
  }
  Exprs grad(const Backward& b) const override {
    const Expr reached = b.arg(0) == aligned(b.y, b.y);
    const Expr ties = sum(where(reached, convert(1, b.y.type()), 0), axes_of(b.y), true);
    return {where(reached, aligned(b.g(), b.y) / ties, 0)};
  }
};

template <class R>
Expr reduce(const Expr& x, const Axes& axis, bool keepdim) {
  return build<R>({x}, axis.added_to({{"keepdim", keepdim}}));
}

}  // namespace

Expr sum(const Expr& x, const Axes& axis, bool keepdim) { return reduce<Sum>(x, axis, keepdim); }
Expr prod(const Expr& x, const Axes& axis, bool keepdim) { return reduce<Prod>(x, axis, keepdim); }

Expr max(const Expr& x, const Axes& axis, bool keepdim) {
  return convert(reduce<Extreme<Combine::max>>(x, axis, keepdim), x.type());
}

Expr min(const Expr& x, const Axes& axis, bool keepdim) {
  return convert(reduce<Extreme<Combine::min>>(x, axis, keepdim), x.type());
}

Expr any(const Expr& x, const Axes& axis, bool keepdim) {
  return sum(cast(cast(x, DType::boolean), DType::float32), axis, keepdim) > 0;
}

Expr all(const Expr& x, const Axes& axis, bool keepdim) {
  return !any(!cast(x, DType::boolean), axis, keepdim);
}

void register_reduction(Registry& registry, const char* name,
                        Expr (*reduction)(const Expr&, const Axes&, bool)) {
  registry.add({name, "x", "axis keepdim"}, [reduction](const Exprs& x, const Attrs& a) {
    return reduction(x[0], Axes::of(a), a.flag("keepdim"));
  });
}

void register_reductions(Registry& registry) {
  // Paddle orders the attrs of these two differently.
  for (const auto total : {sum, prod}) {
    registry.add(total == sum ? Signature("sum", "x", "axis dtype keepdim")
                              : Signature("prod", "x", "axis keepdim dtype"),
                 [total](const Exprs& x, const Attrs& a) {
                   return as_asked(total(as_asked(x[0], a), Axes::of(a), a.flag("keepdim")), a);
                 });
  }
  register_reduction(registry, "max", max);
  register_reduction(registry, "min", min);
  register_reduction(registry, "any", any);
  register_reduction(registry, "all", all);
}

}  // namespace variate
