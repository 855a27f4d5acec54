// Layouts that the random graphs seldom reach, since each needs a particular shape to be large.

#include <tbb/global_control.h>

#include <cstring>

#include "tests/support/checks.h"
#include "tests/support/device.h"
#include "tests/support/plain_evaluation.h"

namespace variate::test {
namespace {

bool equal_bits(const Tensor& x, const Tensor& y) {
  return x.shape() == y.shape() && std::memcmp(x.bytes(), y.bytes(), x.byte_size()) == 0;
}

/// Whole numbers from -3 to 3, whose sums are exact in any order.
Tensor whole_numbers(const Shape& shape, DType dtype, std::uint32_t seed) {
  Numbers numbers(shape.size());
  for (double& x : numbers) x = static_cast<int>(((seed = seed * 1664525 + 1013904223) >> 16) % 7) - 3;
  return Tensor(numbers, shape).to(dtype);
}

/// Compares `f(x, y)` with its plain evaluation in every place. One Executor takes each pair of shapes.
void check_exactly(DType dtype, const std::vector<std::pair<Shape, Shape>>& shapes,
                   const std::function<Exprs(const Expr&, const Expr&)>& f) {
  const Program program;
  const ProgramGuard guard(program);
  const Expr x = data("x", Shape::filled(shapes[0].first.rank(), -1), dtype);
  const Exprs fetches = f(x, data("y", Shape::filled(shapes[0].second.rank(), -1), dtype));
  std::vector<Executor> executors;
  for (const Place& place : places()) executors.emplace_back(place);
  for (const auto& pair : shapes) {
    const Feeds feeds{{"x", whole_numbers(pair.first, dtype, 1)},
                      {"y", whole_numbers(pair.second, dtype, 2)}};
    const std::vector<Tensor> want = evaluate_plainly(program, feeds, fetches, {});
    for (Executor& executor : executors) {
      const std::vector<Tensor> got = executor.run(program, feeds, fetches);
      for (std::size_t i = 0; i < got.size(); ++i) {
        INFO(to_string(pair.first), to_string(pair.second), " fetch ", i);
        CHECK((got[i].to_vector<double>() == want[i].to_vector<double>()));
      }
    }
  }
}

constexpr DType floats[] = {DType::float32, DType::float64};

TEST_CASE("products are exact at every edge of a tile, whichever way their factors are stored") {
  std::vector<std::pair<Shape, Shape>> shapes;
  for (const Shape& s : std::vector<Shape>{
           {1, 1, 1},   {1, 40, 37},   {1, 300, 77},  {2, 2, 2},     {3, 4, 3},      {7, 5, 1},  {8, 9, 8},
           {14, 3, 17}, {23, 1100, 1}, {33, 2200, 1}, {19, 270, 35}, {140, 131, 70}, {37, 8, 2}, {43, 522, 8},
           {43, 26, 4}, {700, 12, 5},  {701, 12, 5},  {5, 700, 12},  {5, 701, 12},   {9, 0, 9}})
    shapes.push_back({{s[0], s[1]}, {s[1], s[2]}});
  for (const DType dtype : floats) {
    check_exactly(dtype, shapes, [](const Expr& x, const Expr& y) {
      const Expr u = matrix_transpose(x), v = matrix_transpose(y);
      return Exprs{matmul(x, y), matmul(u, y, true), matmul(x, v, false, true), matmul(u, v, true, true)};
    });
  }
}

TEST_CASE("equal rows of a narrow product give equal results") {
  const Expr row = sin(arange(0, 64, 1, DType::float32)),
             y = reshape(cos(arange(0, 256, 1, DType::float32)), {64, 4});
  const Expr product = matmul(broadcast_to(row, {21, 64}), y);
  CHECK(holds(max(product, 0) - min(product, 0), {4}, {0, 0, 0, 0}));
}

TEST_CASE("batches of products, and their gradients, are exact") {
  const auto with_gradients = [](const Expr& x, const Expr& y) {
    const Expr z = matmul(x, y);
    return joined({z}, gradients(abs(z), {x, y}));
  };
  for (const DType dtype : floats) {
    check_exactly(dtype,
                  {{{90, 2, 2}, {90, 2, 2}},
                   {{90, 3, 4}, {90, 4, 1}},
                   {{40, 5, 6}, {40, 6, 7}},
                   {{40, 2, 8}, {40, 8, 2}},
                   {{40, 7, 6}, {40, 6, 7}},
                   {{40, 9, 9}, {40, 9, 1}}},
                  with_gradients);
    check_exactly(dtype, {{{600, 1, 7}, {7, 5}}, {{9, 70, 7}, {7, 1}}, {{11, 70, 7}, {7, 1}}},
                  with_gradients);
    check_exactly(dtype, {{{600, 3, 7}, {7, 5}}}, [&](const Expr& x, const Expr& y) {
      return with_gradients(reshape(x, {-1, 3, 7}), reshape(y, {7, 5}));
    });
  }
}

TEST_CASE("a product's gradient passes no infinity from a row that is masked out") {
  for (const Shape& shape : {Shape{20, 1}, Shape{20, 9}, Shape{900, 1}, Shape{900, 9}}) {
    const Expr row = unsqueeze(arange(0, static_cast<double>(shape[0]), 1, DType::float64), 1);
    const Expr x = where(row == 11, inf, full({shape[0], 10}, 1, DType::float64)).eval();
    const Expr w = full({10, shape[1]}, 1, DType::float64).eval();
    const Expr slope = gradients(where(row == 11, 0, matmul(x, w)), {w})[0];
    CHECK(holds(slope, w.shape(), Numbers(w.shape().size(), shape[0] - 1)));
  }
}

TEST_CASE("a long float32 product with a vector keeps its accuracy") {
  const Expr x = full({500'000, 3}, 0.1).eval(), g = full({500'000}, 1).eval();
  CHECK(holds(matmul(g, x), {3}, Numbers(3, 50'000), 1e-6));
}

TEST_CASE("reductions over a few long rows, and views and their gradients, are exact") {
  check_exactly(DType::float32,
                {{{3, 70'001}, {70'001}}, {{3, 70'010}, {70'010}}, {{37, 601}, {601}}, {{40, 603}, {603}}},
                [](const Expr& x, const Expr& y) {
                  const Expr odd = slice(x, {1}, {1}, {1 << 30}, {2}), last = slice(y, {0}, {-3}, {1 << 30});
                  return joined({sum(x * 2, 0), x - max(x, 0), cumsum(x, 0), argmax(x, 0),
                                 transpose(x, {1, 0}) + 1, transpose(abs(transpose(x, {1, 0})), {1, 0})},
                                gradients(sum(square(odd)) + sum(square(last)), {x, y}));
                });
}

TEST_CASE("numbers that are broadcast along rows of any length, and gathered rows, are exact") {
  const std::vector<std::pair<Shape, Shape>> shapes{{{900, 2}, {900, 1}},
                                                    {{900, 3}, {900, 1}},
                                                    {{40, 19}, {40, 1}},
                                                    {{9, 1001}, {9, 1}},
                                                    {{10, 1003}, {10, 1}}};
  for (const DType dtype : floats) {
    check_exactly(dtype, shapes, [](const Expr& x, const Expr& y) {
      const Expr mixed = where(y > 0, x - max(x, 1, true), y * x + abs(y));
      const Expr picked = gather(x, cast(squeeze(y, 1), DType::int64));
      return joined({mixed, picked}, gradients(mixed * picked, {x, y}));
    });
  }
}

TEST_CASE("rows of every length up to three registers are reduced and broadcast exactly") {
  std::vector<std::pair<Shape, Shape>> shapes;
  for (std::int64_t columns = 2; columns <= 50; ++columns) shapes.push_back({{203, columns}, {203, 1}});
  shapes.push_back({{5003, 3}, {5003, 1}});
  for (const DType dtype : floats) {
    check_exactly(dtype, shapes, [](const Expr& x, const Expr& y) {
      const Expr z = x + iota(x, 1) * y;
      return Exprs{z, sum(z, 0), sum(z, 1), max(z, 0), max(z - 200, 1), min(z + 200, 1)};
    });
  }
}

TEST_CASE("running sums are exact along every axis, from either end") {
  std::vector<std::pair<Shape, Shape>> shapes;
  for (const Shape& shape : {Shape{67, 2, 3}, {35, 3, 2}, {7, 9, 7}, {6, 11, 9}, {3, 5, 531}, {2, 0, 8}})
    shapes.emplace_back(shape, shape);
  for (const DType dtype : {DType::float32, DType::float64, DType::int64}) {
    check_exactly(dtype, shapes, [](const Expr& x, const Expr& y) {
      Exprs sums;
      for (const int axis : {0, 1, 2}) sums = joined(sums, {cumsum(x, axis), cumsum(y, axis, true)});
      return sums;
    });
  }
}

TEST_CASE("numbers for each long row are exact, before and after the loop over those rows") {
  for (const DType dtype : floats) {
    check_exactly(dtype, {{{600, 300}, {600, 1}}, {{530, 520}, {530, 1}}}, [](const Expr& x, const Expr& y) {
      const Expr top = max(x * abs(y + 1), 1, true), check = require(top < 99, x, "x", "small");
      return Exprs{after(square(sum(x - top, 1, true) - y) + abs(y), {check}), sum(square(y))};
    });
  }
}

TEST_CASE("rows that are used where they lie, or kept from block to block, are exact") {
  for (const DType dtype : floats) {
    check_exactly(dtype,
                  {{{3, 300, 50}, {3, 1, 50}},
                   {{3, 290, 51}, {3, 1, 51}},
                   {{1, 290, 51}, {1, 1, 51}},
                   {{2, 5, 3000}, {2, 1, 3000}}},
                  [](const Expr& x, const Expr& y) {
                    const Expr inner = slice(x, {2}, {1}, {1 << 30});
                    return Exprs{abs(x - y) * y, square(inner) + abs(inner), sum(x * abs(y), 1),
                                 cumsum(slice(x, {2}, {0}, {2}), 2), cumsum(slice(x, {2}, {0}, {3}), 2)};
                  });
  }
}

TEST_CASE("products and totals kept in place have the same bits on any number of threads") {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 5);
  const Expr x = random_normal({30'001, 20}, DType::float32, 1).eval(),
             w = random_normal({20, 9}, DType::float32, 2).eval();
  const Expr wide = reshape(x, {5, -1}), scores = tanh(matmul(x, w));
  const Exprs fetches =
      joined({scores, logsumexp(wide, 0), matmul(sin(x), sum(w, 1))}, gradients(scores, {x, w}));
  const std::vector<Tensor> alone = Executor(CPUPlace{.threads = 1}).run({}, {}, fetches);
  CHECK(std::ranges::equal(Executor(CPUPlace{.threads = 5}).run({}, {}, fetches), alone, equal_bits));
}

}  // namespace
}  // namespace variate::test
