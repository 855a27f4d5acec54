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
  std::int64_t preferred_rows(Types /*args*/, const Attrs& /*attrs*/) const override { return lanes; }
  Exprs grad(const Backward& b) const override {
    return {cumsum(b.g(), static_cast<int>(b.y->attrs.integer("axis")), !b.y->attrs.flag("reverse"))};
  }

  /// Sums that run side by side, to hide the latency of each addition.
  static constexpr std::int64_t lanes = 4;

  /// Sums this short round little in the precision of their terms.
  static constexpr std::int64_t few_terms = 8;

  /// `Lanes` running sums of `length` terms `step` apart, which start `gap` from each other.
  template <std::int64_t Lanes, class Total, class T, class Gap>
  static void run(const T* __restrict in, T* __restrict out, std::int64_t length, std::int64_t step,
                  Gap gap) {
    Total totals[Lanes] = {};
    for (std::int64_t i = 0; i < length; ++i, in += step, out += step) {
#pragma GCC unroll 16
      for (std::int64_t lane = 0; lane < Lanes; ++lane)
        out[lane * gap] = static_cast<T>(totals[lane] += in[lane * gap]);
    }
  }
  template <std::int64_t Lanes, class Total, class T, class Gap>
  static void run_all(const T* in, T* out, std::int64_t length, std::int64_t step, Gap gap,
                      std::int64_t count) {
    std::int64_t i = 0;
    for (; i + Lanes <= count; i += Lanes) run<Lanes, Total>(in + i * gap, out + i * gap, length, step, gap);
    for (; i < count; ++i) run<1, Total>(in + i * gap, out + i * gap, length, step, gap);
  }

  /// With the length known, the compiler takes several rows in one SIMD register.
  template <class T, int Length>
  static std::int64_t run_short_rows(const Rows& rows) {
    const auto run_rows = [](const T* __restrict in, T* __restrict out, int count) {
      T total = 0;
#pragma GCC unroll 12
      for (int i = 0; i < count * Length; ++i) out[i] = total = (i % Length == 0 ? 0 : total) + in[i];
    };
    const T* in = reinterpret_cast<const T*>(rows.args[0]);
    T* out = reinterpret_cast<T*>(rows.out);
    std::int64_t left = rows.count;
    for (; left >= lanes; left -= lanes, in += lanes * Length, out += lanes * Length)
      run_rows(in, out, lanes);
    run_rows(in, out, static_cast<int>(left));
    return rows.count;
  }

  template <class T, class Total>
  static Kernel kernel_for(std::int64_t length, std::int64_t inner, bool reverse) {
    if (std::is_same_v<T, Total> && inner == 1 && !reverse && (length == 2 || length == 3))
      return length == 2 ? run_short_rows<T, 2> : run_short_rows<T, 3>;
    const std::int64_t start = reverse ? (length - 1) * inner : 0, step = reverse ? -inner : inner;
    return [=](const Rows& rows) {
      const T* in = reinterpret_cast<const T*>(rows.args[0]) + start;
      T* out = reinterpret_cast<T*>(rows.out) + start;
      if (inner == 1) run_all<lanes, Total>(in, out, length, step, length, rows.count);
      for (std::int64_t at = 0; inner > 1 && at < rows.count * length * inner; at += length * inner)
        run_all<16, Total>(in + at, out + at, length, step, std::integral_constant<int, 1>(), inner);
      return rows.count;
    };
  }

  Kernel kernel(Types args, const Type& result, const Attrs& attrs) const override {
    const int axis = row_rank(args, result.shape, attrs);
    const std::int64_t length = result.shape[axis], inner = result.shape.from(axis + 1).size();
    const auto make = result.dtype == DType::float64   ? kernel_for<double, double>
                      : result.dtype != DType::float32 ? kernel_for<std::int64_t, std::uint64_t>
                      : length <= few_terms            ? kernel_for<float, float>
                                                       : kernel_for<float, double>;
    return make(length, inner, attrs.flag("reverse"));
  }
};

}  // namespace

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
