#include <cmath>

#include "tests/support/checks.h"

namespace variate::test {
namespace {

Expr slope(const Expr& y, const Expr& x) { return gradients(y, {x})[0]; }

TEST_CASE("a gradient can be differentiated to any order") {
  const Expr x = Numbers{0.5, 2};
  Expr y = exp(2 * x);
  for (int order = 1; order <= 5; ++order) {
    y = slope(y, x);
    CHECK(holds(y, {2}, {std::ldexp(std::exp(1), order), std::ldexp(std::exp(4), order)}));
  }
}

TEST_CASE("a gradient has the shape and dtype of its source, and is zero where that has no effect") {
  const Expr x = std::vector{1.0F, 2.0F}, unused = array({1, 2}, {2, 1});
  const Exprs slopes = gradients(cast(x, DType::float64) * array({3, 4, 5}, {3, 1}), {x, unused});
  CHECK(slopes[0].dtype() == DType::float32);
  CHECK(holds(slopes[0], {2}, {12, 12}));
  CHECK(holds(slopes[1], {2, 1}, {0, 0}));
  CHECK(error_of([&] { slope(x > 0, x); }) == "grad: the target is bool, expected a float");
}

TEST_CASE("a weight has the shape and dtype of its target") {
  const Expr x = Numbers{1, 2};
  CHECK(holds(gradients({square(x)}, {x}, {Numbers{3, 5}})[0], {2}, {6, 20}));
  CHECK(error_of([&] { gradients({-x}, {x}, {1.0}); }) == "grad: weight 0 is float64[], expected float64[2]");
}

TEST_CASE("the dead branch of a where adds exactly 0, at every order") {
  const Expr x = Numbers{-1, 0, 4};
  const Expr first = slope(where(x > 0, sqrt(x) + 1 / x, 0), x);
  CHECK(holds(first, {3}, {0, 0, 0.25 - 1.0 / 16}));
  CHECK(holds(slope(first, x), {3}, {0, 0, -1.0 / 32 + 2.0 / 64}));
}

TEST_CASE("a dead row of a matrix product adds exactly 0") {
  const Expr x = array({1, 2, nan, inf}, {2, 2}), live = Tensor(std::vector{true, false}, {2, 1});
  const Expr matrix = array({1, 1, 1, 1}, {2, 2}), column = array({1, 1}, {2, 1});
  CHECK(holds(slope(where(live, matmul(x, matrix), 0), matrix), {2, 2}, {1, 1, 2, 2}));
  CHECK(holds(slope(where(live, matmul(x, column), 0), column), {2, 1}, {1, 2}));
}

TEST_CASE("a gradient that passes through 0 keeps its own slope") {
  const Expr x = Tensor(1.0);
  CHECK(holds(slope(slope(-square(log(x)) / 2, x), x), {}, {-1}));
}

TEST_CASE("a product keeps two derivatives at a factor of 0") {
  const Expr x = Numbers{0, 0, 5}, one_zero = Numbers{0, 3, 5};
  CHECK(holds(slope(prod(one_zero), one_zero), {3}, {15, 0, 0}));
  CHECK(holds(slope(gather(slope(prod(x), x), 0), x), {3}, {0, 5, 0}));
}

TEST_CASE("stop_gradient and same_value choose what is differentiated") {
  const Expr x = Tensor(3.0);
  CHECK(holds(slope(x * stop_gradient(x), x), {}, {3}));
  const Expr rounded = same_value(stop_gradient(floor(x / 2)), x / 2);
  CHECK(holds(rounded, {}, {1}));
  CHECK(holds(slope(rounded, x), {}, {0.5}));
}

TEST_CASE("a custom gradient replaces the usual one, at every order") {
  const Expr x = Numbers{0, 1}, factor = Tensor(3.0);
  const Expr y = custom_gradient(
      exp(x), {x}, [&](const Expr& g, const Expr& result) { return Exprs{factor * g * result}; });
  CHECK(holds(y, {2}, {1, std::exp(1)}));
  CHECK(holds(slope(y, x), {2}, {3, 3 * std::exp(1)}));
  CHECK(holds(slope(slope(y, x), x), {2}, {9, 9 * std::exp(1)}));
  CHECK(error_of([&] {
          custom_gradient(x, {x}, [](const Expr& g, const Expr&) { return Exprs{sum(g)}; });
        }) == "custom_gradient: the rule gives float64[] for input 0, which is float64[2]");
}

TEST_CASE("a dynamic dimension may be fed as 1 and broadcast") {
  const Program program;
  const ProgramGuard guard(program);
  const Expr a = data("a", {-1}, DType::float64), b = data("b", {-1}, DType::float64);
  const Exprs slopes = gradients(a * b, {a, b});
  Executor executor;
  const auto narrow = executor.run(program, {{"a", Numbers{2}}, {"b", Numbers{1, 2, 3}}}, slopes);
  CHECK(holds(narrow[0], {1}, {6}));
  CHECK(holds(narrow[1], {3}, {2, 2, 2}));
  CHECK(holds(executor.run(program, {{"a", Numbers{4, 5}}, {"b", Numbers{1, 2}}}, slopes)[0], {2}, {1, 2}));
}

TEST_CASE("a check survives in every gradient of what depends on it") {
  const Expr x = Numbers{1, -2}, other = Tensor(1.0);
  const Expr y = after(x, {require(x > 0, x, "f: x", "positive")});
  for (const Expr& source : {x, other}) {
    CHECK(error_of([&] { slope(y, source).eval(); }) == "f: x[1] is -2, expected positive");
  }
}

}  // namespace
}  // namespace variate::test
