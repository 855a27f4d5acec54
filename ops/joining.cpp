#include "variate/ops/joining.h"

#include "variate/core/fail.h"
#include "variate/ops/builtins.h"
#include "variate/ops/kinds.h"
#include "variate/ops/promotion.h"
#include "variate/ops/shapes.h"
#include "variate/ops/views.h"

namespace variate {
namespace {

/// One part of a concat whose sizes are not known yet: along the axis, it starts where `before` ends. The
/// read takes the part out of x, and its adjoint puts x into zeros. Both give the shape of `like`.
template <Kind Way>
struct Part : StridedOp {
  static constexpr bool takes = Way == Kind::read;
  static constexpr std::size_t part = takes ? 2 : 0, whole = takes ? 0 : 2;

  Part() : StridedOp({takes ? "take_part" : "put_part", "x before like", "axis"}, Way, 1) {}
  void prepare(Exprs& args, Attrs& /*attrs*/) const override { args[0] = as_real(args[0]); }
  Type infer(Types args, const Attrs& attrs) const override {
    const Shape &inner = args[part].shape, &outer = args[whole].shape, &before = args[1].shape;
    const int joint = axis_index(attrs.integer("axis"), outer.rank());
    bool fits = inner.rank() == outer.rank() && before.rank() == outer.rank();
    for (int axis = 0; fits && axis < outer.rank(); ++axis) {
      fits = axis != joint ? may_equal(inner[axis], outer[axis])
                           : outer[axis] == dynamic || before[axis] + inner[axis] <= outer[axis];
    }
    if (!fits) fail("{} after {} does not fit in {} along axis {}", inner, before, outer, joint);
    return {args[0].dtype, args[2].shape, args[0].weak};
  }
  bool derives_sizes() const override { return true; }
  Layout layout(Types args, const Shape& /*result*/, const Attrs& attrs) const override {
    const Shape strides = dense_strides(args[whole].shape);
    const int axis = axis_index(attrs.integer("axis"), strides.rank());
    return {strides, args[1].shape[axis] * strides[axis]};
  }
  Exprs grad(const Backward& b) const override {
    constexpr Kind back = takes ? Kind::accumulate : Kind::read;
    return {build<Part<back>>({b.g(), b.arg(1), b.arg(0)}, b.y->attrs)};
  }
};

struct Concat : AlongAxisOp {
  Concat() : AlongAxisOp({"concat", "x...", "axis"}) {}
  void prepare(Exprs& args, Attrs& /*attrs*/) const override {
    if (args.empty()) fail("there is nothing to join");
    convert_all(args, common_type(args));
  }
  Type infer(Types args, const Attrs& attrs) const override {
    Type type = args[0];
    const int joint = row_rank(args, type.shape, attrs);
    for (const Type& part : args.subspan(1)) {
      bool fits = part.shape.rank() == type.shape.rank();
      for (int axis = 0; fits && axis < type.shape.rank(); ++axis) {
        std::int64_t &dim = type.shape[axis], other = part.shape[axis];
        fits = axis == joint || may_equal(dim, other);
        dim = axis != joint                        ? std::max(dim, other)
              : dim == dynamic || other == dynamic ? dynamic
                                                   : dim + other;
      }
      if (!fits) fail("shapes {} and {} differ outside axis {}", args[0].shape, part.shape, joint);
      type.shape.size();
      type.weak &= part.weak;
    }
    return type;
  }
  bool derives_sizes() const override { return true; }
  std::int64_t cost(Types /*args*/, const Attrs& /*attrs*/) const override { return 4; }

  Kernel kernel(Types args, const Type& result, const Attrs& attrs) const override {
    const int axis = row_rank(args, result.shape, attrs);
    std::vector<std::int64_t> widths;
    for (const Type& part : args) widths.push_back(part.shape.from(axis).size());
    return with_type(result.dtype, [&]<class T>(T) -> Kernel {
      return [widths, total = result.shape.from(axis).size()](const Rows& rows) {
        T* column = reinterpret_cast<T*>(rows.out);
        for (std::size_t i = 0; i < widths.size(); column += widths[i++]) {
          const T* part = reinterpret_cast<const T*>(rows.args[i]);
          const std::int64_t width = widths[i];
          if (width <= 8) {
            // A call to copy each row would cost more than the row.
            for (std::int64_t at = 0; at < width; ++at) {
#pragma GCC unroll 4
              for (std::int64_t row = 0, count = rows.count; row < count; ++row)
                column[row * total + at] = part[row * width + at];
            }
          } else {
            for (std::int64_t row = 0; row < rows.count; ++row)
              std::copy_n(part + row * width, width, column + row * total);
          }
        }
        return rows.count;
      };
    });
  }

  Exprs grad(const Backward& b) const override {
    const int axis = axis_index(b.y->attrs.integer("axis", 0), b.y.rank());
    Exprs slopes;
    if (b.y.shape()[axis] != dynamic) {
      std::int64_t start = 0;
      for (const Expr& part : b.y->args) {
        const std::int64_t end = start + part.shape()[axis];
        slopes.push_back(slice(b.g(), {axis}, {start}, {end}));
        start = end;
      }
      return slopes;
    }
    Expr before = slice(b.arg(0), {axis}, {0}, {0});
    for (const Expr& part : b.y->args) {
      slopes.push_back(build<Part<Kind::read>>({b.g(), before, part}, {{"axis", std::int64_t{axis}}}));
      before = concat({before, part}, axis);
    }
    return slopes;
  }
};

}  // namespace

Expr concat(const Exprs& parts, int axis, Caller caller) {
  const CallerScope scope(caller);
  return build<Concat>(parts, {{"axis", std::int64_t{axis}}});
}

Expr stack(const Exprs& parts, int axis, Caller caller) {
  const CallerScope scope(caller);
  return at_place("stack", [&] {
    const Type type = common_type(parts);
    Exprs slices;
    for (const Expr& part : parts) {
      if (!may_match(parts[0].shape(), part.shape()))
        fail("shapes {} and {} differ", parts[0].shape(), part.shape());
      slices.push_back(unsqueeze(convert(part, type), axis));
    }
    return concat(slices, axis);
  });
}

void register_joining(Registry& registry) {
  registry.add<Concat, Part<Kind::read>, Part<Kind::accumulate>>();
  registry.add({"stack", "x...", "axis"}, [](const Exprs& x, const Attrs& a) {
    return stack(x, axis_index(a.integer("axis", 0), x.empty() ? 1 : x[0].rank() + 1));
  });
}

}  // namespace variate
