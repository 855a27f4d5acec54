// The expected values are what NumPy gives for the same calls.

#include <cmath>

#include "tests/support/checks.h"

namespace variate::test {
namespace {

using Indices = std::vector<std::int64_t>;

Expr grid() { return array({1, 2, 3, 4, 5, 6}, {2, 3}); }

TEST_CASE("arithmetic and logic") {
  const Expr x = Numbers{-1.5, 0, 2.5, nan};
  CHECK(holds(sign(x), {4}, {-1, 0, 1, nan}));
  CHECK(holds(floor(x) + ceil(x), {4}, {-3, 0, 5, nan}));
  CHECK(holds(clip(x, -1, 2), {4}, {-1, 0, 2, nan}));
  CHECK(holds(relu(x), {4}, {0, 0, 2.5, nan}));
  CHECK(holds(reciprocal(abs(x)), {4}, {1 / 1.5, inf, 0.4, nan}));
  CHECK(holds(x != 0 && !(x >= 2), {4}, {1, 0, 0, 1}));
  CHECK(holds(x <= -1 || isnan(x), {4}, {1, 0, 0, 1}));
  CHECK(holds(cast(Numbers{-1.9, 1.9, 1e30, -inf, nan}, DType::int32), {5},
              {-1, 1, 2147483647, -2147483648.0, 0}));
}

TEST_CASE("reductions") {
  CHECK(holds(sum(grid()), {}, {21}));
  CHECK(holds(sum(grid(), 0), {3}, {5, 7, 9}));
  CHECK(holds(prod(grid(), -1, true), {2, 1}, {6, 120}));
  CHECK(holds(max(grid(), 0) - min(grid(), {0, 1}), {3}, {3, 4, 5}));
  CHECK(holds(max(Numbers{1, nan, 3}), {}, {nan}));
  CHECK(holds(any(grid() > 5, 1), {2}, {0, 1}));
  CHECK(holds(all(grid() > 1, 0), {3}, {0, 1, 1}));
  CHECK(holds(cumsum(grid(), 1), {2, 3}, {1, 3, 6, 4, 9, 15}));
  CHECK(holds(cumsum(grid(), 0, true), {2, 3}, {5, 7, 9, 4, 5, 6}));
  CHECK(sum(grid() > 2).dtype() == DType::int64);
}

TEST_CASE("statistics") {
  CHECK(holds(mean(grid(), 1), {2}, {2, 5}));
  CHECK(holds(var(grid()), {}, {3.5}));
  CHECK(holds(stddev(grid(), 0, false), {3}, {1.5, 1.5, 1.5}));
  CHECK(holds(var(1e9 + grid()), {}, {3.5}));
  CHECK(holds(argmax(array({1, 7, 7, 4, nan, 9}, {2, 3}), 1), {2}, {1, 1}));
  CHECK(holds(argmax(grid()), {}, {5}));
  CHECK(holds(logsumexp(array({1000, 1000, -inf, -inf, inf, 0}, {3, 2}), 1), {3},
              {1000 + std::log(2), -inf, inf}));
  CHECK(holds(softmax(log(Numbers{1, 0, 3})), {3}, {0.25, 0, 0.75}));
  CHECK(holds(log_softmax(Numbers{-800, -inf, 0}), {3}, {-800, -inf, 0}));
}

TEST_CASE("reductions over nothing") {
  const Expr none = array({}, {0, 2});
  CHECK(holds(sum(none, 0), {2}, {0, 0}));
  CHECK(holds(prod(none), {}, {1}));
  CHECK(holds(mean(none), {}, {nan}));
  CHECK(holds(logsumexp(none), {}, {-inf}));
  CHECK(holds(all(none > 0), {}, {1}));
  CHECK(error_of([&] { argmax(none, 0); }) == "min: axis 0 of [0, 2] is empty");
}

TEST_CASE("long float32 sums keep their accuracy along any axis") {
  const Expr counter = cast(arange(0, 1e8), DType::float32);
  const Expr tenths = where(counter >= 0, 0.1, counter);
  CHECK(holds(sum(tenths), {}, {1e8 * 0.1F}, 5e-7));
  const Expr pairs =
      where(reshape(arange(0, 1e7, 1, DType::float32), {-1, 1}) >= 0, Expr(std::vector{0.1F, 0.7F}), 0);
  CHECK(holds(sum(pairs, 0), {2}, {1e7 * 0.1F, 1e7 * 0.7F}, 1e-6));
  CHECK(holds(max(cumsum(pairs, 0), 0), {2}, {1e7 * 0.1F, 1e7 * 0.7F}, 1e-7));
}

TEST_CASE("shapes") {
  CHECK(holds(full({2}, 1.5), {2}, {1.5, 1.5}));
  CHECK(holds(arange(5, 0, -2), {3}, {5, 3, 1}));
  CHECK(holds(arange(0, 1, 0.25, DType::float32), {4}, {0, 0.25, 0.5, 0.75}));
  CHECK(holds(reshape(grid(), {-1, 2}), {3, 2}, {1, 2, 3, 4, 5, 6}));
  CHECK(reshape(grid(), {0, 1, -1}).shape() == Shape{2, 1, 3});
  CHECK(unsqueeze(grid(), {0, -1}).shape() == Shape{1, 2, 3, 1});
  CHECK(squeeze(unsqueeze(grid(), {0, 2})).shape() == Shape{2, 3});
  CHECK(holds(broadcast_to(array({1, 2}, {2, 1}), {1, -1, 2}), {1, 2, 2}, {1, 1, 2, 2}));
  CHECK(error_of([] { reshape(grid(), {4, -1}); }) == "reshape: cannot reshape [2, 3] to [4, -1]");
  CHECK(error_of([] { broadcast_to(grid(), {3, 3}); }) == "broadcast_to: cannot broadcast [2, 3] to [3, 3]");
}

TEST_CASE("a range of integers is exact, or is refused") {
  const std::int64_t start = -(std::int64_t{1} << 53) + 2, step = (std::int64_t{1} << 52) - 1;
  CHECK(arange(start, 0x1p53 - 4, step).eval().to_vector<std::int64_t>() == Indices{start, -step, 0, step});
  CHECK(error_of([] { arange(0x1p53, 0x1p53 + 4); }) == "arange: integers are exact only below 2^53");
  CHECK(error_of([] { arange(0x1p31 - 1, 0x1p31 + 1, 1, DType::int32); }) ==
        "arange: 2147483648 does not fit int32");
}

TEST_CASE("a join along a dynamic axis has gradients at every size") {
  const Program program;
  const ProgramGuard guard(program);
  const Expr a = data("a", {2, -1}, DType::float64), b = data("b", {2, -1}, DType::float64);
  const Expr whole = concat({a, b, a}, 1);
  const Exprs first = gradients(square(whole) * iota(whole, 1), {a, b});
  const Exprs fetches{first[0], first[1], gradients(first[1], {b})[0]};
  Executor executor;
  for (const Shape& widths : {Shape{5, 9}, Shape{6, 11}, Shape{0, 1}, Shape{3, 0}}) {
    const std::int64_t n = widths[0], m = widths[1];
    const std::vector<Tensor> got = executor.run(
        program, {{"a", Tensor(Numbers(2 * n, 1), {2, n})}, {"b", Tensor(Numbers(2 * m, 1), {2, m})}},
        fetches);
    Numbers of_a, of_b;
    for (std::int64_t i = 0; i < 2 * n; ++i) of_a.push_back(static_cast<double>(2 * (n + m + 2 * (i % n))));
    for (std::int64_t i = 0; i < 2 * m; ++i) of_b.push_back(static_cast<double>(2 * (n + i % m)));
    CHECK(holds(got[0], {2, n}, of_a));
    CHECK(holds(got[1], {2, m}, of_b));
    CHECK(holds(got[2], {2, m}, of_b));
  }
}

TEST_CASE("views and joins") {
  CHECK(error_of([] { stack({grid(), Numbers{1, 2}}); }) == "stack: shapes [2, 3] and [2] differ");
  CHECK(holds(transpose(grid(), {1, 0}), {3, 2}, {1, 4, 2, 5, 3, 6}));
  CHECK(holds(slice(grid(), {1}, {-2}, {99}), {2, 2}, {2, 3, 5, 6}));
  CHECK(holds(slice(grid(), {0, 1}, {1, -1}, {2, -99}, {1, -2}), {1, 2}, {6, 4}));
  CHECK(holds(diagonal(grid(), 1), {2}, {2, 6}));
  CHECK(holds(diagonal(grid(), -1), {1}, {4}));
  CHECK(holds(gather(grid(), Indices{2, -3}, 1), {2, 2}, {3, 1, 6, 4}));
  CHECK(holds(gather(grid(), 1), {3}, {4, 5, 6}));
  CHECK(holds(gather(grid(), Tensor(Indices{1, 0}, {2, 1})), {2, 1, 3}, {4, 5, 6, 1, 2, 3}));
  CHECK(holds(take_along_axis(grid(), Tensor(Indices{2, 0}, {2, 1}), 1), {2, 1}, {3, 4}));
  CHECK(holds(concat({grid(), array({7, 8}, {2, 1})}, 1), {2, 4}, {1, 2, 3, 7, 4, 5, 6, 8}));
  CHECK(holds(stack({Numbers{1, 2}, Numbers{3, 4}}, -1), {2, 2}, {1, 3, 2, 4}));
  CHECK(error_of([] {
          concat({grid(), array({7, 8}, {1, 2})});
        }) == "concat: shapes [2, 3] and [1, 2] differ outside axis 0");
  CHECK(error_of([] {
          gather(Numbers{1, 2}, Indices{0, 2}).eval();
        }) == "index 2 is out of range for an axis of size 2, at element [1] of the gathered values");
}

TEST_CASE("matrix products") {
  const Expr three = Numbers{1, 0, -1};
  CHECK(holds(matmul(three, three), {}, {2}));
  CHECK(holds(matmul(grid(), three), {2}, {-2, -2}));
  CHECK(holds(matmul(Numbers{1, 2}, grid()), {3}, {9, 12, 15}));
  CHECK(holds(matmul(grid(), grid(), false, true), {2, 2}, {14, 32, 32, 77}));
  CHECK(holds(matmul(grid(), grid(), true), {3, 3}, {17, 22, 27, 22, 29, 36, 27, 36, 45}));
  CHECK(holds(matmul(array({0, 1, 1, 0}, {2, 2}), stack({grid(), -grid()})), {2, 2, 3},
              {4, 5, 6, 1, 2, 3, -4, -5, -6, -1, -2, -3}));
  CHECK(error_of([] { matmul(grid(), grid()); }) ==
        "matrix_product: the inner dimensions differ: 3 on the left, 2 on the right");
}

}  // namespace
}  // namespace variate::test
