#include "variate/ops/shapes.h"

#include <cmath>
#include <numeric>

#include "variate/core/fail.h"
#include "variate/ops/arithmetic.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/builtins.h"
#include "variate/ops/kinds.h"
#include "variate/ops/promotion.h"

namespace variate {
namespace {

/// The base of the ops that keep the elements and change the shape.
struct Reshaping : Op {
  explicit Reshaping(Signature signature) : Op(std::move(signature), Kind::reshape, 1) {}
  virtual Shape shape(Types args, const Attrs& attrs) const = 0;

  Type infer(Types args, const Attrs& attrs) const override {
    const Shape result = shape(args, attrs);
    if (!may_equal(result.size(), args[0].shape.size()))
      fail("cannot reshape {} to {}", args[0].shape, result);
    return {args[0].dtype, result, args[0].weak};
  }
  Exprs grad(const Backward& b) const override { return {reshape_like(b.g(), b.arg(0))}; }
  Expr simplify(const Expr& node) const override;
};

struct ReshapeLike : Reshaping {
  ReshapeLike() : Reshaping({"reshape_like", "x like"}) {}
  Shape shape(Types args, const Attrs& /*attrs*/) const override { return args[1].shape; }
  bool derives_sizes() const override { return true; }
};

Expr Reshaping::simplify(const Expr& node) const {
  const Expr& x = node->args[0];
  if (x.shape() == node.shape()) return x;
  if (const Tensor* value = constant_value(x); value != nullptr && value->size() == 1) {
    return value->reshaped(node.shape());
  }
  const Expr like = shape_only(node.shape()), narrow = before_broadcast(x);
  if (x->op.kind == Kind::reshape) return reshape_like(x->args[0], like);
  if (narrow.node() != x.node() && narrow.shape().size() == 1)
    return broadcast_like(reshape(narrow, {}), like);
  return this == &instance<ReshapeLike>() ? node : reshape_like(x, like);
}

struct Reshape : Reshaping {
  Reshape() : Reshaping({"reshape", "x", "shape"}) {}
  Shape shape(Types args, const Attrs& attrs) const override {
    const Shape &from = args[0].shape, asked = attrs.integers("shape");
    if (std::count(asked.begin(), asked.end(), dynamic) > 1) fail("shape {} has more than one -1", asked);
    Shape result = asked, known, spread;  // the given dimensions, and those of x that are not simply kept
    for (int axis = 0; axis < std::max(asked.rank(), from.rank()); ++axis) {
      if (axis < from.rank() && axis < asked.rank() && asked[axis] == 0) {
        result[axis] = from[axis];
        continue;
      }
      if (axis < from.rank()) spread.push_back(from[axis]);
      if (axis < asked.rank() && asked[axis] != dynamic) known.push_back(asked[axis]);
    }
    const auto* open = std::find(asked.begin(), asked.end(), dynamic);
    if (open == asked.end() || !spread.is_static()) return result;
    if (known.size() == 0 || spread.size() % known.size() != 0) fail("cannot reshape {} to {}", from, asked);
    result[open - asked.begin()] = spread.size() / known.size();
    return result;
  }
  bool derives_sizes() const override { return true; }
};

struct Squeeze : Reshaping {
  Squeeze() : Reshaping({"squeeze", "x", "axis"}) {}
  void prepare(Exprs& args, Attrs& attrs) const override {
    if (attrs.has("axis")) return;
    Shape units;
    for (int axis = 0; axis < args[0].rank(); ++axis) {
      if (args[0].shape()[axis] == 1) units.push_back(axis);
    }
    attrs.set("axis", units);
  }
  Shape shape(Types args, const Attrs& attrs) const override {
    const Shape &from = args[0].shape, axes = Axes::of(attrs).resolve(from.rank());
    Shape result;
    for (int axis = 0; axis < from.rank(); ++axis) {
      if (!axes.contains(axis)) {
        result.push_back(from[axis]);
      } else if (!may_equal(from[axis], 1)) {
        fail("axis {} of {} has size {}, expected 1", axis, from, from[axis]);
      }
    }
    return result;
  }
};

struct Unsqueeze : Reshaping {
  Unsqueeze() : Reshaping({"unsqueeze", "x", "axis"}) {}
  Shape shape(Types args, const Attrs& attrs) const override {
    const Shape listed = attrs.integers("axis");
    Shape result = Shape::filled(args[0].shape.rank() + listed.rank(), 1);
    const Shape axes = Axes(listed).resolve(result.rank());
    for (int axis = 0, next = 0; axis < result.rank(); ++axis) {
      if (!axes.contains(axis)) result[axis] = args[0].shape[next++];
    }
    return result;
  }
};

std::int64_t size_along(const Shape& shape, const Axes& axes) {
  Shape dims;
  for (const std::int64_t axis : axes.resolve(shape.rank())) dims.push_back(shape[axis]);
  return dims.size();
}

struct Size : RowsOp {
  Size() : RowsOp({"size", "like", "axis"}, 0) {}
  Type infer(Types args, const Attrs& attrs) const override {
    Axes::of(attrs).resolve(args[0].shape.rank());
    return {DType::float64, {}, true};
  }
  int row_rank(Types /*args*/, const Shape& /*result*/, const Attrs& /*attrs*/) const override { return 0; }
  Kernel kernel(Types args, const Type& /*result*/, const Attrs& attrs) const override {
    return [count = size_along(args[0].shape, Axes::of(attrs))](const Rows& rows) {
      *reinterpret_cast<double*>(rows.out) = static_cast<double>(count);
      return rows.count;
    };
  }
};

struct Iota : RowsOp {
  Iota() : RowsOp({"iota", "like", "axis"}, 0) {}
  Type infer(Types args, const Attrs& attrs) const override {
    return {DType::int64, {args[0].shape[axis_index(attrs.integer("axis"), args[0].shape.rank())]}};
  }
  int row_rank(Types /*args*/, const Shape& /*result*/, const Attrs& /*attrs*/) const override { return 1; }
  std::optional<std::vector<int>> axes_along(Types args, const Shape& /*result*/, const Attrs& attrs,
                                             int /*axis*/) const override {
    return std::vector{axis_index(attrs.integer("axis"), args[0].shape.rank())};
  }
  Kernel kernel(Types /*args*/, const Type& /*result*/, const Attrs& attrs) const override {
    const std::optional<Piece> piece = Piece::of(attrs);
    return [first = piece ? piece->first : 0](const Rows& rows) {
      auto* out = reinterpret_cast<std::int64_t*>(rows.out);
      std::iota(out, out + rows.count, first + rows.first);
      return rows.count;
    };
  }
};

/// 0, 1, 2 ... for each element of an `arange`.
Expr steps_between(double start, double end, double step) {
  const double count = std::ceil((end - start) / step);
  if (!(std::abs(count) < 0x1p56))
    fail("arange: cannot count from {} to {} in steps of {}", start, end, step);
  return iota(broadcast_to(false, {std::max<std::int64_t>(0, static_cast<std::int64_t>(count))}), 0);
}

Expr arange_from_attrs(const Exprs& /*args*/, const Attrs& attrs) {
  // As in Paddle, a lone number is the end, and whole numbers give integers.
  const double start = attrs.has("end") ? attrs.number("start", 0) : 0, step = attrs.number("step", 1);
  const double end = attrs.number(attrs.has("end") ? "end" : "start");
  const auto is_real = [](const Attrs::Entry& entry) { return std::holds_alternative<double>(entry.second); };
  if (!attrs.has("dtype") && std::any_of(attrs.begin(), attrs.end(), is_real))
    return start + step * steps_between(start, end, step);
  return arange(start, end, step, attrs.dtype("dtype", DType::int64));
}

}  // namespace

Expr reshape(const Expr& x, const Shape& shape, Caller caller) {
  const CallerScope scope(caller);
  return build<Reshape>({x}, {{"shape", shape}});
}
Expr reshape_like(const Expr& x, const Expr& like) { return build<ReshapeLike>({x, like}); }
Expr squeeze(const Expr& x, const Axes& axis) { return build<Squeeze>({x}, axis.added_to()); }
Expr unsqueeze(const Expr& x, const Axes& axis) { return build<Unsqueeze>({x}, axis.added_to()); }

Expr size(const Expr& like, const Axes& axis) {
  const std::int64_t count = size_along(like.shape(), axis);
  return count == dynamic ? build<Size>({like}, axis.added_to()) : after(static_cast<double>(count), {like});
}

Expr planned_size(const Shape& shape, const Axes& axis) {
  return build<Size>({shape_only(shape)}, axis.added_to());
}

Expr iota(const Expr& like, int axis) { return build<Iota>({like}, {{"axis", std::int64_t{axis}}}); }

Expr arange(double start, double end, double step, DType dtype) {
  const Expr steps = steps_between(start, end, step);
  if (is_float(dtype)) return cast(start + step * steps, dtype);
  if (start != std::floor(start) || step != std::floor(step)) {
    fail("arange: a start of {} and a step of {} need a float dtype, not {}", start, step, dtype);
  }
  if (std::max({std::abs(start), std::abs(end), std::abs(step)}) >= 0x1p53)
    fail("arange: integers are exact only below 2^53");
  const auto first = static_cast<std::int64_t>(start), stride = static_cast<std::int64_t>(step);
  if (const std::int64_t count = steps.shape()[0]; count > 0) {
    for (const std::int64_t extreme : {first, first + stride * (count - 1)})
      at_place("arange", [&] { Tensor(extreme).to(dtype); });
  }
  return cast(first + stride * steps, dtype);
}

void register_shapes(Registry& registry) {
  registry.add<Reshape, ReshapeLike, Squeeze, Unsqueeze, Size, Iota>();
  registry.add({"arange", "", "start end step dtype"}, arange_from_attrs);
}

}  // namespace variate
