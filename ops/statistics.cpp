#include "variate/ops/statistics.h"

#include <limits>

#include "variate/ops/arithmetic.h"
#include "variate/ops/builtins.h"
#include "variate/ops/dtype_attr.h"
#include "variate/ops/elementary.h"
#include "variate/ops/logic.h"
#include "variate/ops/promotion.h"
#include "variate/ops/reductions.h"
#include "variate/ops/shapes.h"

namespace variate {
namespace {

/// What to subtract from x so that exp cannot overflow. It cancels from every result, so it has no gradient.
Expr exp_shift(const Expr& x, const Axes& axis) {
  const Expr largest = stop_gradient(max(as_real(x), axis, true));
  return where(isfinite(largest), largest, 0);
}

}  // namespace

Expr mean(const Expr& x, const Axes& axis, bool keepdim) {
  return sum(as_real(x), axis, keepdim) / size(x, axis);
}

Expr var(const Expr& x, const Axes& axis, bool unbiased, bool keepdim) {
  const Expr squares = sum(square(x - mean(x, axis, true)), axis, keepdim);
  return squares / maximum(size(x, axis) - (unbiased ? 1 : 0), 0);
}

Expr stddev(const Expr& x, const Axes& axis, bool unbiased, bool keepdim) {
  return sqrt(var(x, axis, unbiased, keepdim));
}

Expr argmax(const Expr& x, int axis, bool keepdim) {
  const int at = axis_index(axis, x.rank());
  // As floats, which have the SIMD kernels, and in float32 where that holds every position exactly.
  const bool is_short = x.shape()[at] != dynamic && x.shape()[at] <= 1 << 24;
  const Expr positions =
      unsqueeze(cast(iota(x, at), is_short ? DType::float32 : DType::float64), Axes::last(x.rank() - at - 1));
  const Expr is_largest = x == max(x, at, true) || isnan(x);
  const Expr first = min(where(is_largest, positions, std::numeric_limits<double>::infinity()), at, keepdim);
  // The minimum of no floats is infinite, where that of no booleans is the error that an empty axis calls
  // for.
  return after(cast(first, DType::int64), {min(is_largest, at)});
}

Expr argmax(const Expr& x) { return argmax(reshape(x, {dynamic}), 0); }

Expr logsumexp(const Expr& x, const Axes& axis, bool keepdim) {
  const Expr shift = exp_shift(x, axis);
  const Expr total = log(sum(exp(x - shift), axis, true)) + shift;
  return keepdim ? total : squeeze(total, axis.resolve(x.rank()));
}

Expr softmax(const Expr& x, const Axes& axis) {
  const Expr weights = exp(x - exp_shift(x, axis));
  return weights / sum(weights, axis, true);
}

Expr log_softmax(const Expr& x, const Axes& axis) {
  const Expr shifted = x - exp_shift(x, axis);
  return shifted - log(sum(exp(shifted), axis, true));
}

void register_statistics(Registry& registry) {
  register_reduction(registry, "mean", mean);
  register_reduction(registry, "logsumexp", logsumexp);
  for (const auto spread : {var, stddev}) {
    registry.add({spread == var ? "var" : "std", "x", "axis unbiased keepdim"},
                 [spread](const Exprs& x, const Attrs& a) {
                   return spread(x[0], Axes::of(a), a.flag("unbiased", true), a.flag("keepdim"));
                 });
  }
  for (const auto normalize : {softmax, log_softmax}) {
    registry.add({normalize == softmax ? "softmax" : "log_softmax", "x", "axis dtype"},
                 [normalize](const Exprs& x, const Attrs& a) {
                   return normalize(as_asked(x[0], a), Axes::of(a, -1));
                 });
  }
  registry.add({"argmax", "x", "axis keepdim dtype"}, [](const Exprs& x, const Attrs& a) {
    const bool keepdim = a.flag("keepdim");
    return as_asked(a.has("axis") ? argmax(x[0], axis_index(a.integer("axis"), x[0].rank()), keepdim)
                                  : reshape(argmax(x[0]), Shape::filled(keepdim ? x[0].rank() : 0, 1)),
                    a);
  });
}

}  // namespace variate
