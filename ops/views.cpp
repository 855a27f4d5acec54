#include "variate/ops/views.h"

#include "variate/core/fail.h"
#include "variate/core/primitives.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/builtins.h"
#include "variate/ops/kinds.h"
#include "variate/ops/promotion.h"
#include "variate/ops/shapes.h"

namespace variate {
namespace {

/// The gradient of a view: zeros in the shape of `like`, plus each element of g where the view took it
/// from. Its arguments are g, the view's index if it has one, and `like`.
template <class V>
struct Adjoint : StridedOp {
  Adjoint()
      : StridedOp({V::adjoint, V::operands == 1 ? "g like" : "g index like", V::attrs}, Kind::accumulate,
                  V::operands) {}
  static std::vector<Type> view_args(Types args) {
    std::vector<Type> types(args.begin(), args.end() - 1);
    types[0].shape = args.back().shape;
    return types;
  }
  void prepare(Exprs& args, Attrs& attrs) const override {
    args[0] = as_real(args[0]);
    instance<V>().prepare(args, attrs);
  }
  Type infer(Types args, const Attrs& attrs) const override {
    const Shape &given = args[0].shape, viewed = instance<V>().infer(view_args(args), attrs).shape;
    if (!may_match(given, viewed)) {
      fail("g has shape {}, expected {}", given, viewed);
    }
    return {args[0].dtype, args.back().shape, args[0].weak};
  }
  bool derives_sizes() const override { return instance<V>().derives_sizes(); }
  Layout layout(Types args, const Shape& /*result*/, const Attrs& attrs) const override {
    return instance<V>().layout(view_args(args), args[0].shape, attrs);
  }
  Exprs grad(const Backward& b) const override {
    Exprs args(b.y->args.begin(), b.y->args.end() - 1);
    args[0] = b.g();
    return {build<V>(std::move(args), b.y->attrs)};
  }
};

template <class V>
struct View : StridedOp {
  View() : StridedOp({V::name, V::params, V::attrs}, Kind::read, V::operands) {}
  Exprs grad(const Backward& b) const override {
    Exprs args = joined(b.y->args, {b.arg(0)});
    args[0] = b.g();
    return {build<Adjoint<V>>(std::move(args), b.y->attrs)};
  }
};

struct Transpose : StridedOp {
  Transpose() : StridedOp({"transpose", "x", "perm"}, Kind::read, 1) {}
  static Shape permutation(const Attrs& attrs, int rank) {
    Shape reversed = Axes().resolve(rank);
    std::reverse(reversed.begin(), reversed.end());
    const Shape perm = Axes(attrs.integers("perm", reversed)).resolve(rank);
    if (perm.rank() != rank) fail("perm {} does not list all {} axes", perm, rank);
    return perm;
  }
  static Shape permuted(const Shape& values, const Attrs& attrs) {
    Shape result;
    for (const std::int64_t axis : permutation(attrs, values.rank())) result.push_back(values[axis]);
    return result;
  }
  Type infer(Types args, const Attrs& attrs) const override {
    return {args[0].dtype, permuted(args[0].shape, attrs), args[0].weak};
  }
  Layout layout(Types args, const Shape& /*result*/, const Attrs& attrs) const override {
    return {permuted(dense_strides(args[0].shape), attrs)};
  }
  Exprs grad(const Backward& b) const override {
    const Shape perm = permutation(b.y->attrs, b.y.rank());
    Shape inverse = perm;
    for (int axis = 0; axis < perm.rank(); ++axis) inverse[perm[axis]] = axis;
    return {transpose(b.g(), inverse)};
  }
  /// Moving only unit axes moves no element.
  Expr simplify(const Expr& node) const override {
    const Expr& x = node->args[0];
    std::int64_t last = -1;
    for (const std::int64_t axis : permutation(node->attrs, x.rank())) {
      if (x.shape()[axis] != 1 && std::exchange(last, axis) > axis) return node;
    }
    return reshape_like(x, shape_only(node.shape()));
  }
};

struct Slice : View<Slice> {
  static constexpr auto name = "slice", adjoint = "slice_grad", params = "input",
                        attrs = "axes starts ends strides";
  static constexpr std::size_t operands = 1;

  struct Range {
    int axis;
    std::int64_t first, count, step;
  };
  static std::vector<Range> ranges(const Shape& shape, const Attrs& attrs) {
    const Shape axes = Axes(attrs.integers("axes")).resolve(shape.rank());
    const Shape starts = attrs.integers("starts"), ends = attrs.integers("ends");
    const Shape steps = attrs.integers("strides", Shape::filled(axes.rank(), 1));
    if (starts.rank() != axes.rank() || ends.rank() != axes.rank() || steps.rank() != axes.rank()) {
      fail("starts {}, ends {} and strides {} need one entry for each of axes {}", starts, ends, steps, axes);
    }
    if (steps.contains(0)) fail("a stride is 0");
    std::vector<Range> each;
    for (int i = 0; i < axes.rank(); ++i) {
      const int axis = static_cast<int>(axes[i]);
      each.push_back(shape[axis] == dynamic ? Range{axis, 0, dynamic, 1}
                                            : range(axis, shape[axis], starts[i], ends[i], steps[i]));
    }
    return each;
  }
  static Range range(int axis, std::int64_t dim, std::int64_t start, std::int64_t end, std::int64_t stride) {
    const std::int64_t step = std::clamp(stride, -dim - 1, dim + 1), back = step < 0 ? 1 : 0;
    const auto position = [&](std::int64_t i) { return std::clamp(i < 0 ? i + dim : i, -back, dim - back); };
    const std::int64_t span = (position(end) - position(start)) * (step < 0 ? -1 : 1);
    return {axis, position(start), span <= 0 ? 0 : (span - 1) / std::abs(step) + 1, step};
  }

  Type infer(Types args, const Attrs& given) const override {
    Type type = args[0];
    for (const Range& range : ranges(type.shape, given)) type.shape[range.axis] = range.count;
    return type;
  }
  bool derives_sizes() const override { return true; }
  Layout layout(Types args, const Shape& /*result*/, const Attrs& given) const override {
    Layout layout{dense_strides(args[0].shape)};
    for (const Range& range : ranges(args[0].shape, given)) {
      layout.offset += range.first * layout.strides[range.axis];
      layout.strides[range.axis] *= range.step;
    }
    return layout;
  }
};

struct Diagonal : View<Diagonal> {
  static constexpr auto name = "diagonal", adjoint = "diagonal_grad", params = "x",
                        attrs = "offset axis1 axis2";
  static constexpr std::size_t operands = 1;

  static Shape plane(const Attrs& given, int rank) {
    return Axes{given.integer("axis1", 0), given.integer("axis2", 1)}.resolve(rank);
  }
  static Shape outside(const Shape& values, const Shape& axes) {
    Shape rest;
    for (int axis = 0; axis < values.rank(); ++axis) {
      if (!axes.contains(axis)) rest.push_back(values[axis]);
    }
    return rest;
  }
  /// The row and the column at which the diagonal starts.
  static std::pair<std::int64_t, std::int64_t> corner(const Attrs& given, std::int64_t rows,
                                                      std::int64_t columns) {
    const std::int64_t offset = std::clamp(given.integer("offset", 0), -rows, columns);
    return {std::max<std::int64_t>(-offset, 0), std::max<std::int64_t>(offset, 0)};
  }

  Type infer(Types args, const Attrs& given) const override {
    const Shape &shape = args[0].shape, axes = plane(given, shape.rank());
    const std::int64_t rows = shape[axes[0]], columns = shape[axes[1]];
    std::int64_t length = dynamic;
    if (rows != dynamic && columns != dynamic) {
      const auto [row, column] = corner(given, rows, columns);
      length = std::min(rows - row, columns - column);
    }
    return {args[0].dtype, outside(shape, axes) + Shape{length}, args[0].weak};
  }
  bool derives_sizes() const override { return true; }
  Layout layout(Types args, const Shape& /*result*/, const Attrs& given) const override {
    const Shape &shape = args[0].shape, axes = plane(given, shape.rank()), strides = dense_strides(shape);
    const std::int64_t down = strides[axes[0]], across = strides[axes[1]];
    const auto [row, column] = corner(given, shape[axes[0]], shape[axes[1]]);
    return {outside(strides, axes) + Shape{down + across}, row * down + column * across};
  }
};

struct TakeAlongAxis : View<TakeAlongAxis> {
  static constexpr auto name = "take_along_axis", adjoint = "add_along_axis", params = "arr indices",
                        attrs = "axis";
  static constexpr std::size_t operands = 2;

  void prepare(Exprs& args, Attrs& /*given*/) const override { args[1] = as_index(args[1]); }
  Type infer(Types args, const Attrs& given) const override {
    Shape others = args[0].shape;
    if (args[1].shape.rank() != others.rank())
      fail("{} and its index {} differ in rank", others, args[1].shape);
    others[axis_index(given.integer("axis"), others.rank())] = 1;
    return {args[0].dtype, broadcast(others, args[1].shape), args[0].weak};
  }
  Layout layout(Types args, const Shape& result, const Attrs& given) const override {
    const Shape& shape = args[0].shape;
    const int axis = axis_index(given.integer("axis"), shape.rank());
    Layout layout{broadcast_strides(shape, result.rank()), 0, dense_strides(shape)[axis], shape[axis]};
    layout.strides[axis] = 0;
    return layout;
  }
};

/// `count` consecutive axes, from `first` on.
Shape run_of_axes(int first, int count) {
  Shape axes;
  for (int i = 0; i < count; ++i) axes.push_back(first + i);
  return axes;
}

}  // namespace

Expr transpose(const Expr& x, const Shape& perm) { return build<Transpose>({x}, {{"perm", perm}}); }

Expr matrix_transpose(const Expr& x) { return transpose(x, run_of_axes(0, x.rank() - 2) + Shape{-1, -2}); }

Expr slice(const Expr& x, const Shape& axes, const Shape& starts, const Shape& ends, const Shape& strides) {
  Attrs attrs{{"axes", axes}, {"starts", starts}, {"ends", ends}};
  if (!strides.empty()) attrs.set("strides", strides);
  return build<Slice>({x}, std::move(attrs));
}

Expr diagonal(const Expr& x, std::int64_t offset, int axis1, int axis2) {
  return build<Diagonal>(
      {x}, {{"offset", offset}, {"axis1", std::int64_t{axis1}}, {"axis2", std::int64_t{axis2}}});
}

Expr take_along_axis(const Expr& x, const Expr& index, int axis, Caller caller) {
  const CallerScope scope(caller);
  return build<TakeAlongAxis>({x, index}, {{"axis", std::int64_t{axis}}});
}

Expr gather(const Expr& x, const Expr& index, int axis, Caller caller) {
  const CallerScope scope(caller);
  const int at = at_place("gather", [&] { return axis_index(axis, x.rank()); });
  const Expr whole = at_place("gather", [&] { return as_index(index); });
  if (whole.rank() == 0) return squeeze(gather(x, unsqueeze(whole, 0), at), at);
  // Unit axes give the two one rank, with the index's axes in the place of `at`.
  const Expr source = unsqueeze(x, run_of_axes(at + 1, whole.rank() - 1));
  const Shape around = run_of_axes(0, at) + run_of_axes(at + whole.rank(), x.rank() - at - 1);
  return take_along_axis(source, unsqueeze(whole, around), at);
}

void register_views(Registry& registry) {
  registry.add<Transpose, Slice, Diagonal, TakeAlongAxis, Adjoint<Slice>, Adjoint<Diagonal>,
               Adjoint<TakeAlongAxis>>();
  registry.add({"gather", "x index", "axis"}, [](const Exprs& x, const Attrs& a) {
    return gather(x[0], x[1], axis_index(a.integer("axis", 0), x[0].rank()));
  });
}

}  // namespace variate
