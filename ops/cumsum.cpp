#include "variate/ops/builtins.h"
#include "variate/ops/dtype_attr.h"
#include "variate/ops/kinds.h"
#include "variate/ops/promotion.h"
#include "variate/ops/reductions.h"
#include "variate/ops/shapes.h"

namespace variate {
namespace {

struct Cumsum : AlongAxisOp {
  Cumsum() : AlongAxisOp({"cumsum", "x", "axis reverse"}) {}
  void prepare(Exprs& args, Attrs& /*attrs*/) const override { args[0] = as_summand(args[0]); }
  Type infer(Types args, const Attrs& attrs) const override {
    axis_index(attrs.integer("axis"), args[0].shape.rank());
    attrs.flag("reverse");
    return args[0];
  }
  /// So many sums run side by side.
  std::int64_t preferred_rows(Types /*args*/, const Attrs& /*attrs*/) const override { return 4; }
  Exprs grad(const Backward& b) const override {
    return {cumsum(b.g(), static_cast<int>(b.y->attrs.integer("axis")), !b.y->attrs.flag("reverse"))};
  }

  Kernel kernel(Types args, const Type& result, const Attrs& attrs) const override {
    const int axis = row_rank(args, result.shape, attrs);
    const std::int64_t length = result.shape[axis], inner = result.shape.from(axis + 1).size();
    return [=, dtype = result.dtype, reverse = attrs.flag("reverse")](const Rows& rows) {
      rows.scan({dtype, rows.count, length, inner, reverse}, rows.args[0], rows.out);
      return rows.count;
    };
  }
};

}  // namespace

void kernels::plain_scan(const Scan& scan, const std::byte* in, std::byte* out) {
  with_type(scan.dtype, [&]<class T>(T) {
    for (std::int64_t sum = 0; sum < scan.rows * scan.inner; ++sum) {
      std::conditional_t<std::is_floating_point_v<T>, double, std::uint64_t> total = 0;
      for (std::int64_t i = 0; i < scan.length; ++i) {
        const std::int64_t line = sum / scan.inner * scan.length + (scan.reverse ? scan.length - 1 - i : i);
        const std::int64_t at = line * scan.inner + sum % scan.inner;
        reinterpret_cast<T*>(out)[at] = static_cast<T>(total += reinterpret_cast<const T*>(in)[at]);
      }
    }
  });
}

Expr cumsum(const Expr& x, int axis, bool reverse) {
  return build<Cumsum>({x}, {{"axis", std::int64_t{axis}}, {"reverse", reverse}});
}

void register_cumsum(Registry& registry) {
  registry.add({"cumsum", "x", "axis dtype reverse"}, [](const Exprs& x, const Attrs& a) {
    const Expr terms = as_asked(a.has("axis") ? x[0] : reshape(x[0], {dynamic}), a);
    return as_asked(cumsum(terms, axis_index(a.integer("axis", 0), terms.rank()), a.flag("reverse")), a);
  });
}

}  // namespace variate
