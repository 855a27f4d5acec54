#include "variate/ops/broadcasting.h"

#include "variate/core/fail.h"
#include "variate/core/primitives.h"
#include "variate/ops/builtins.h"
#include "variate/ops/dtype_attr.h"
#include "variate/ops/kinds.h"
#include "variate/ops/promotion.h"
#include "variate/ops/reductions.h"
#include "variate/ops/shapes.h"

namespace variate {
namespace {

struct BroadcastLike : StridedOp {
  BroadcastLike() : StridedOp({"broadcast_like", "x like"}, Kind::read, 1) {}
  Type infer(Types args, const Attrs& /*attrs*/) const override {
    return {args[0].dtype, broadcast(args[0].shape, args[1].shape), args[0].weak};
  }
  Layout layout(Types args, const Shape& result, const Attrs& /*attrs*/) const override {
    return {broadcast_strides(args[0].shape, result.rank())};
  }
  Exprs grad(const Backward& b) const override { return {sum_like(b.g(), b.arg(0))}; }
  Expr simplify(const Expr& node) const override {
    Expr x = before_broadcast(node->args[0]);
    if (x.shape() == node.shape()) return x;
    const bool is_canonical = x.node() == node->args[0].node() && node->args[1].shape() == node.shape();
    return is_canonical ? node : broadcast_like(x, shape_only(node.shape()));
  }
};

struct BroadcastTo : Op {
  BroadcastTo() : Op({"broadcast_to", "x", "shape"}, Kind::lowered) {}
  Type infer(Types args, const Attrs& attrs) const override {
    const Shape &from = args[0].shape, asked = attrs.integers("shape");
    Shape shape = asked;
    const int added = shape.rank() - from.rank();
    bool fits = added >= 0 && shape.head(added).is_static();
    for (int axis = 0; fits && axis < from.rank(); ++axis) {
      std::int64_t& dim = shape[added + axis];
      if (dim == dynamic) dim = from[axis];
      fits = from[axis] == 1 || may_equal(from[axis], dim);
    }
    if (!fits) fail("cannot broadcast {} to {}", from, asked);
    return {args[0].dtype, shape, args[0].weak};
  }
  Exprs grad(const Backward& b) const override { return {sum_like(b.g(), b.arg(0))}; }
  Expr lower(const Expr& node) const override {
    return broadcast_like(node->args[0], shape_only(node.shape()));
  }
};

/// Which axes it sums is known only once a dynamic dimension has been fed as 1 or not.
struct SumLike : Op {
  SumLike() : Op({"sum_like", "x like"}, Kind::lowered, 1) {}
  void prepare(Exprs& args, Attrs& /*attrs*/) const override { args[0] = as_real(args[0]); }
  Type infer(Types args, const Attrs& /*attrs*/) const override {
    return {args[0].dtype, args[1].shape, args[0].weak};
  }
  Exprs grad(const Backward& b) const override {
    return {sum_like(broadcast_like(b.g(), b.arg(0)), b.arg(0))};
  }
  Expr lower(const Expr& node) const override {
    if (node->args[0].shape() == node.shape()) return node->args[0];
    const Expr x = broadcast_like(node->args[0], node->args[1]);
    const Shape kept = Shape::filled(x.rank() - node.rank(), 1) + node.shape();
    Shape axes;
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (kept[axis] != x.shape()[axis]) axes.push_back(axis);
    }
    return reshape_like(sum(x, axes), node->args[1]);
  }
};

}  // namespace

Expr broadcast_to(const Expr& x, const Shape& shape, Caller caller) {
  const CallerScope scope(caller);
  return build<BroadcastTo>({x}, {{"shape", shape}});
}

Expr broadcast_like(const Expr& x, const Expr& like) { return build<BroadcastLike>({x, like}); }

Expr sum_like(const Expr& x, const Expr& like) {
  return x.shape() == like.shape() && x.shape().is_static() ? x : build<SumLike>({x, like});
}

Expr full(const Shape& shape, const Expr& value, DType dtype) {
  return broadcast_to(cast(value, dtype), shape);
}

Expr full_like(const Expr& like, const Expr& value) {
  return broadcast_like(like.type().weak ? as_real(value) : cast(value, like.dtype()), like);
}

Expr before_broadcast(const Expr& x) { return &x->op == &instance<BroadcastLike>() ? x->args[0] : x; }

Shape broadcast_strides(const Shape& from, int rank) {
  Shape strides = dense_strides(from);
  for (int axis = 0; axis < from.rank(); ++axis) {
    if (from[axis] == 1) strides[axis] = 0;
  }
  return Shape::filled(rank - from.rank(), 0) + strides;
}

void register_broadcasting(Registry& registry) {
  registry.add<BroadcastLike, BroadcastTo, SumLike>();
  registry.add({"full", "fill_value", "shape dtype"}, [](const Exprs& x, const Attrs& a) {
    return broadcast_to(as_asked(x[0], a), a.integers("shape"));
  });
}

}  // namespace variate
