#include "tests/cuda/cases.h"

#include "variate/ops/builtins.h"
#include "variate/ops/draw_ops.h"
#include "variate/ops/lane_types.h"
#include "variate/ops/lanewise.h"
#include "variate/ops/weighted_index.h"

namespace variate::test {
namespace {

constexpr DType single = DType::float32, wide = DType::float64;

template <class O>
void add_ops(Case& each, const Exprs& inputs, O /*op*/) {
  const DType dtype = inputs[0].dtype();
  if (!with_type(dtype, []<class T>(T) { return op::takes<O, T>; })) return;
  Exprs args(inputs.begin(), inputs.begin() + O::arity);
  if (O::typing == op::Typing::choice) args[0] = cast(args[0], DType::boolean);
  const Registry::Entry& entry = *op_registry().find(O::name);
  if (std::string_view(O::name).starts_with("random_")) args.push_back(inputs[0]);
  each.fetch({entry(args, {})});
}

template <class... Ops>
void add_ops(Case& each, const Exprs& inputs, op::List<Ops...> /*ops*/) {
  (add_ops(each, inputs, Ops{}), ...);
}

Expr positive_definite(const Expr& x) {
  return (x + matrix_transpose(x)) / 8 + where(diagonal_mask(x), size(x, -1), 0);
}

}  // namespace

Expr Case::input(const Shape& shape, DType dtype, double low, double high) {
  std::vector<double> values(shape.size());
  for (double& value : values) {
    value = std::uniform_real_distribution(low, high)(random_);
    if (!is_float(dtype)) value = std::floor(value);
  }
  Shape declared = shape;
  std::replace_if(
      declared.begin(), declared.end(), [](std::int64_t dim) { return dim >= 100; }, dynamic);
  feeds.emplace_back("x" + std::to_string(feeds.size()), Tensor(values, shape).to(dtype));
  return data(feeds.back().name, declared, dtype);
}

void Case::fetch_with_slopes(const Expr& value, const Exprs& inputs) {
  fetch(joined({value}, gradients(sum(sin(value)), inputs)));
}

Case every_lanewise_op(DType dtype) {
  Case each;
  const ProgramGuard guard(each.program);
  Exprs inputs;
  while (inputs.size() < 6) {
    inputs.push_back(is_float(dtype)     ? each.input({600}, dtype, 0.05, 0.95)
                     : is_integer(dtype) ? each.input({600}, dtype, -9, 9)
                                         : each.input({600}, dtype, 0, 2));
  }
  add_ops(each, inputs, op::List<op::Basic, op::Functions, op::Draws>{});
  // In a loop of their own, plain draws are made four at a time.
  if (is_float(dtype)) each.fetch({random_normal({1001, 3}, dtype) + random_uniform({1001, 3}, dtype)});
  return each;
}

Case reductions() {
  Case each;
  const ProgramGuard guard(each.program);
  // Rows that are short, long, too long for shared memory, and too long for a loop.
  for (const Shape& shape : {Shape{3000, 3}, Shape{37, 1000}, Shape{3, 9000}, Shape{2, 20'000}}) {
    const Expr x = each.input(shape), bias = each.input({shape[1]});
    each.fetch_with_slopes(log_softmax(x + bias, -1), {x, bias});
  }
  const Expr cube = each.input({41, 7, 130}, single), counts = each.input({700, 5}, DType::int32, -9, 9);
  each.fetch({sum(exp(cube), Axes{0, 2}), max(cube, 1), min(transpose(cube, {2, 0, 1}), -1), sum(cube, 0),
              prod(1 + cube / 100, Axes{1, 2}), max(counts, 0), min(counts), prod(counts, 1), sum(counts)});
  each.fetch_with_slopes(slice(cube, {0, 2}, {30, -1}, {2, 5}, {-3, -2}), {cube});
  each.fetch_with_slopes(diagonal(cube, 1, 1, 2), {cube});
  const Expr nothing = each.input({600, 0});
  each.fetch({sum(nothing, 1), max(nothing), sum(nothing, 0), cube, Expr(Tensor(2.5F))});
  return each;
}

Case gathers_and_scatters() {
  Case each;
  const ProgramGuard guard(each.program);
  const auto add = [&](const Shape& shape, const Shape& picks, int axis, DType dtype) {
    const auto limit = static_cast<double>(shape[axis]);
    const Expr x = each.input(shape, dtype), index = each.input(picks, DType::int64, -limit, limit);
    each.fetch_with_slopes(take_along_axis(tanh(x), index, axis), {x});
  };
  add({5}, {9}, 0, wide);
  add({85}, {5000}, 0, single);
  add({20'000}, {700}, 0, wide);
  add({300, 10}, {300, 1}, 1, single);
  add({40, 50}, {40, 60}, 1, wide);
  add({30, 4}, {900, 1}, 0, wide);
  return each;
}

Case row_ops() {
  Case each;
  const ProgramGuard guard(each.program);
  for (const Shape& shape : {Shape{200, 9}, Shape{5, 700}, Shape{30'000}}) {
    const Expr x = each.input(shape, wide, 0, 1),
               share = each.input(shape.head(shape.rank() - 1), wide, 0, 1);
    each.fetch({exp(-cumsum(x * x, -1)), cumsum(x, 0, true), weighted_index(x, share), concat({x, -x}, 0),
                sum(concat({x, slice(x, {-1}, {0}, {2})}, -1), -1), mean(x) + iota(x, -1)});
  }
  each.fetch({weighted_index(each.input({3, 1, 20}, single, 0, 1), each.input({400}, wide, 0, 1)),
              cumsum(each.input({600}, DType::int32, -9, 9), 0)});
  for (const Shape& shape : {Shape{150, 3, 3}, Shape{3, 20, 20}, Shape{70, 70}}) {
    const Expr x = each.input(shape), y = each.input({2, 1, shape.back(), 2}),
               factor = cholesky(positive_definite(x));
    each.fetch({factor, triangular_solve(factor, y, false, false, false)});
    if (shape.back() == 3)
      each.fetch_with_slopes(triangular_solve(positive_definite(x), y, true, true, true), {y});
  }
  return each;
}

Case products() {
  Case each;
  const ProgramGuard guard(each.program);
  const auto add = [&](const Shape& left, const Shape& right, bool flip_x, bool flip_y, DType dtype) {
    const Expr x = each.input(left, dtype, -0.3, 0.3), y = each.input(right, dtype, -0.3, 0.3);
    each.fetch_with_slopes(matmul(sin(x), y, flip_x, flip_y), {x, y});
  };
  add({600, 5}, {5, 3}, false, false, wide);
  add({120, 4, 3}, {120, 2, 4}, true, true, single);
  add({2, 600, 64}, {64, 64}, false, true, single);
  add({3, 300, 6}, {3, 300, 4}, true, false, wide);
  add({2, 300, 6}, {5, 300}, true, true, wide);
  return each;
}

}  // namespace variate::test
