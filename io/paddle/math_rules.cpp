// The ops that Variate's registry has too, and the arithmetic that is a few of them.
#include <limits>
#include <sstream>

#include "variate/core/fail.h"
#include "variate/io/paddle/rules.h"
#include "variate/ops/arithmetic.h"
#include "variate/ops/builtins.h"
#include "variate/ops/checks.h"
#include "variate/ops/elementary.h"
#include "variate/ops/joining.h"
#include "variate/ops/logic.h"
#include "variate/ops/promotion.h"
#include "variate/ops/reductions.h"
#include "variate/ops/shapes.h"
#include "variate/ops/statistics.h"
#include "variate/ops/views.h"

namespace variate::paddle {
namespace {

// The same operands, attrs and meaning as the registry's op of that name.
constexpr auto same =
    "abs add atan atan2 atanh cast ceil cholesky cos diagonal digamma divide erf exp expm1 floor "
    "greater_equal greater_than i0e i1e isfinite isnan less_equal less_than lgamma log log1p log_softmax "
    "logical_and logical_not logical_or matmul maximum minimum multiply reciprocal sigmoid sign sin softmax "
    "softplus sqrt square subtract tan tanh transpose triangular_solve tril triu where";

// Paddle's name, and the registry's. The logical ops refuse the integers that the bitwise ones also take.
constexpr std::array<std::array<const char*, 2>, 6> renamed{{{"bitwise_and", "logical_and"},
                                                             {"bitwise_not", "logical_not"},
                                                             {"bitwise_or", "logical_or"},
                                                             {"elementwise_pow", "pow"},
                                                             {"logsigmoid", "log_sigmoid"},
                                                             {"share_data_", "stop_gradient"}}};

void add_registered(Rules& rules, const std::string& name, const Registry::Entry& entry) {
  Signature signature = entry.signature;
  signature.name = name;
  rules.add(signature, [&entry](const Call& c) { return entry.builder(c.tensors(), c.attrs); });
}

/// The axes are an operand or an attr, and none means all.
void add_reduction(Rules& rules, const Signature& signature) {
  rules.add(signature, [&entry = *op_registry().find(signature.name)](const Call& c) {
    const Shape axes = c.has(1) ? c.integers(1) : c.attrs.integers("axis");
    Attrs attrs{{"keepdim", c.attrs.flag("keepdim")}};
    if (c.attrs.has("dtype")) attrs.set("dtype", c.attrs.dtype("dtype"));
    if (!axes.empty() && !c.attrs.flag("reduce_all")) attrs.set("axis", axes);
    const auto reduce = [&](const Expr& x) { return entry.builder({x}, attrs); };
    const std::string& name = entry.signature.name;
    const bool loops = c.ranges.spans(c[0]) && (name == "sum" || name == "max") &&
                       Axes::of(attrs).resolve(c[0].rank()).contains(0);
    return loops ? c.ranges.reduce(c[0], reduce, name == "sum") : reduce(c[0]);
  });
}

/// A number that comes as a tensor of one element, in the dtype of the first operand.
Expr scalar_operand(const Call& c, std::size_t operand) {
  return cast(reshape(c[operand], {}), c[0].dtype());
}

Expr scale(const Call& c) {
  const Expr factor = scalar_operand(c, 1), bias = cast(c.attrs.number("bias"), c[0].dtype());
  return c.attrs.flag("bias_after_scale") ? c[0] * factor + bias : (c[0] + bias) * factor;
}

/// In Paddle, floats within 1e-15 of each other are equal.
Expr nearly_equal(const Call& c) {
  return is_float(c[0].dtype()) ? c[0] == c[1] || abs(c[0] - c[1]) < 1e-15 : c[0] == c[1];
}

/// Each pass doubles the number of factors that a product holds.
Expr cumprod(const Call& c) {
  c.expect("exclusive", false);
  c.expect("reverse", false);
  const int axis = axis_index(c.attrs.integer("dim"), c[0].rank());
  const std::int64_t length = fixed_length(c[0], axis);
  Expr x = c[0];
  for (std::int64_t done = 1; done < length; done *= 2) {
    const Expr rest = slice(x, {axis}, {done}, {length}) * slice(x, {axis}, {0}, {length - done});
    x = concat({slice(x, {axis}, {0}, {done}), rest}, axis);
  }
  return x;
}

/// Gauss-Jordan elimination with partial pivoting, which the graph holds a step of for each column.
Expr solve(const Call& c) {
  constexpr std::int64_t largest = 256;
  const std::int64_t n = fixed_length(c[0], -1);
  if (n > largest) fail("a matrix has {} rows, expected at most {}", n, largest);
  const Expr row_numbers = unsqueeze(iota(c[0], -1), -1);
  Expr rows = concat({c[0], c[1]}, -1), used = false;
  Exprs pivots;
  for (std::int64_t k = 0; k < n; ++k) {
    const Expr column = slice(rows, {-1}, {k}, {k + 1});
    const Expr pivot = pivots.emplace_back(argmax(where(used, -1, abs(column)), -2, true));
    const Expr lead = take_along_axis(column, pivot, -2), is_pivot = row_numbers == pivot;
    const Expr check = require(lead != 0, lead, "solve: a pivot", "a matrix that is not singular");
    const Expr unit = after(take_along_axis(rows, pivot, -2) / lead, {check});
    rows = where(is_pivot, unit, rows - column * unit);
    used = used || is_pivot;
  }
  const Expr solved = slice(rows, {-1}, {n}, {std::numeric_limits<std::int32_t>::max()});
  return take_along_axis(solved, concat(pivots, -2), -2);
}

}  // namespace

void add_math_rules(Rules& rules) {
  std::istringstream names(same);
  for (std::string name; names >> name;) add_registered(rules, name, *op_registry().find(name));
  for (const auto& [name, ours] : renamed) add_registered(rules, name, *op_registry().find(ours));
  for (const char* name : {"max", "mean", "min"}) add_reduction(rules, {name, "x axis", "keepdim"});
  for (const char* name : {"all", "any"}) add_reduction(rules, {name, "x", "axis keepdim"});
  add_reduction(rules, {"sum", "x axis", "dtype keepdim"});
  add_reduction(rules, {"prod", "x axis", "keepdim reduce_all"});
  add_reduction(rules, {"logsumexp", "x", "axis keepdim reduce_all"});

  rules.add({"scale", "x scale", "bias bias_after_scale"}, scale);
  rules.add({"cumprod", "x", "dim exclusive reverse"}, cumprod);
  rules.add({"equal", "x y"}, nearly_equal);
  rules.add({"not_equal", "x y"}, [](const Call& c) { return !nearly_equal(c); });
  rules.add({"solve", "x y"}, solve);
  rules.add({"pow", "x", "y"}, [](const Call& c) { return pow(c[0], c.attrs.number("y")); });
  rules.add({"rsqrt", "x"}, [](const Call& c) { return 1 / sqrt(c[0]); });
  rules.add({"isinf", "x"}, [](const Call& c) { return !isfinite(c[0]) && !isnan(c[0]); });
  rules.add({"clip", "x min max"},
            [](const Call& c) { return clip(c[0], scalar_operand(c, 1), scalar_operand(c, 2)); });
  rules.add({"cumsum", "x axis", "flatten exclusive reverse"}, [](const Call& c) {
    c.expect("exclusive", false);
    const Expr x = c.attrs.flag("flatten") ? reshape(c[0], {-1}) : c[0];
    return cumsum(x, axis_index(c.integer(1), x.rank()), c.attrs.flag("reverse"));
  });
  rules.add({"argmax", "x axis", "keepdims flatten dtype"}, [](const Call& c) {
    Attrs attrs{{"keepdim", c.attrs.flag("keepdims")}, {"dtype", c.attrs.dtype("dtype")}};
    if (!c.attrs.flag("flatten")) attrs.set("axis", c.integer(1));
    return op_registry().find("argmax")->builder({c[0]}, attrs);
  });
  // Only its gradient uses the epsilon.
  rules.add({"p_norm", "x", "porder axis epsilon keepdim asvector"}, [](const Call& c) {
    c.expect("porder", 2.0);
    const Axes axes = c.attrs.flag("asvector") ? Axes() : Axes::of(c.attrs);
    return sqrt(sum(square(c[0]), axes, c.attrs.flag("keepdim")));
  });
}

}  // namespace variate::paddle
