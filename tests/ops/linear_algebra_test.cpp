#include "tests/support/checks.h"

namespace variate::test {
namespace {

Expr slope(const Expr& y, const Expr& x) { return gradients(y, {x})[0]; }
double distance(const Expr& a, const Expr& b) { return max(abs(a - b)).eval().item<double>(); }
Expr noise(const Shape& shape, int seed) { return random_normal(shape, DType::float64, seed).eval(); }

/// A product that no matrix kernel takes part in.
Expr plain_product(const Expr& x, const Expr& y) { return sum(unsqueeze(x, -1) * unsqueeze(y, -3), -2); }

/// Full matrices whose triangles are well conditioned.
Expr dominant(const Shape& batch, std::int64_t n) {
  const Expr x = noise(batch + Shape{n, n}, 1);
  return (x / n + where(diagonal_mask(x), 4.0, 0.0)).eval();
}

}  // namespace

TEST_CASE("cholesky reads one triangle, and recovers a factor of any size") {
  CHECK(holds(cholesky(array({4, nan, 2, 10}, {2, 2})), {2, 2}, {2, 0, 1, 3}));
  CHECK(holds(cholesky(array({4, 2, nan, 10}, {2, 2}), true), {2, 2}, {2, 1, 0, 3}));
  CHECK(cholesky(noise({0, 3, 3}, 1)).eval().shape() == Shape{0, 3, 3});
  for (const std::int64_t n : {1, 2, 7, 32, 33, 150}) {
    INFO(n);
    const Expr factor = tril(dominant({n < 100 ? 11 : 1}, n)),
               x = plain_product(factor, matrix_transpose(factor));
    CHECK(distance(cholesky(x), factor) < 1e-13);
    CHECK(distance(cast(cholesky(cast(x, DType::float32)), DType::float64), factor) < 1e-5);
  }
}

TEST_CASE("cholesky names the first matrix that is not positive definite") {
  for (const double corner : {1.0, 0.5, nan, inf}) {
    const Expr x = array({4, 2, 2, 10, 4, 2, 2, corner, -1, 0, 0, 1}, {3, 1, 2, 2});
    CHECK(error_of([&] { cholesky(x).eval(); }) == "cholesky: x[1, 0] is not positive definite");
    CHECK(holds(diagonal(cholesky_or_nan(x), 0, -2, -1), {3, 1, 2}, {2, 3, 2, nan, nan, nan}));
  }
  CHECK(error_of([] { cholesky(-dominant({}, 40)).eval(); }) == "cholesky: x is not positive definite");
  CHECK(error_of([] {
          cholesky(noise({2, 3}, 1));
        }) == "cholesky: x has shape [2, 3], expected square matrices");
}

TEST_CASE("triangular_solve undoes a product, for every layout and broadcast") {
  const std::vector<std::pair<Shape, Shape>> batches_and_sides{
      {{}, {700, 3, 1}}, {{}, {4, 37}},     {{13}, {13, 5, 2}}, {{13}, {30, 13, 5, 1}}, {{7, 1}, {9, 3, 20}},
      {{300}, {3, 2}},   {{}, {70, 40, 1}}, {{2}, {37, 20}},    {{}, {150, 3}}};
  for (const auto& shapes : batches_and_sides) {
    const Expr y = noise(shapes.second, 2), x = dominant(shapes.first, y.shape()[y.rank() - 2]);
    for (int flags = 0; flags < 8; ++flags) {
      const bool upper = (flags & 1) != 0, transpose = (flags & 2) != 0, unit = (flags & 4) != 0;
      INFO(to_string(y.shape()), flags);
      const Expr a = where(diagonal_mask(x) && unit, 1, upper ? triu(x) : tril(x));
      const Expr z = triangular_solve(x, y, upper, transpose, unit);
      CHECK(distance(plain_product(transpose ? matrix_transpose(a) : a, z), y) < 1e-13);
    }
  }
  CHECK(error_of([] {
          triangular_solve(dominant({}, 2), noise({3, 1}, 1));
        }) == "triangular_solve: x has 2 rows and y has 3");
}

TEST_CASE("matmul and its gradients agree with a sum of products at every size") {
  const std::vector<std::pair<Shape, Shape>> sides{{{90, 3, 3}, {90, 3, 3}}, {{4, 3}, {200, 3, 1}},
                                                   {{50, 4, 4}, {50, 4, 1}}, {{5, 1, 2, 16}, {7, 16, 8}},
                                                   {{300, 7}, {7, 2}},       {{2, 9, 130}, {130, 11}}};
  for (const auto& shapes : sides) {
    const Expr x = noise(shapes.first, 1), y = noise(shapes.second, 2), want = plain_product(x, y);
    for (int flags = 0; flags < 4; ++flags) {
      const bool flip_x = (flags & 1) != 0, flip_y = (flags & 2) != 0;
      INFO(to_string(x.shape()), flags);
      const Expr z =
          matmul(flip_x ? matrix_transpose(x) : x, flip_y ? matrix_transpose(y) : y, flip_x, flip_y);
      CHECK(distance(z, want) < 1e-13);
      for (const Expr& by : {x, y}) CHECK(distance(slope(sin(z), by), slope(sin(want), by)) < 1e-11);
    }
  }
}

TEST_CASE("the factor and the solve have the derivatives of log det and of the inverse") {
  const Expr x = array({4, 2, 2, 10}, {2, 2}), factor = cholesky(x);
  const Expr inverse = slope(2 * log(diagonal(factor)), x);
  CHECK(holds(inverse, {2, 2}, {10.0 / 36, -2.0 / 36, -2.0 / 36, 4.0 / 36}));
  // The gradient of the inverse's trace is -x⁻².
  CHECK(holds(slope(diagonal(inverse), x), {2, 2}, {-104.0 / 1296, 28.0 / 1296, 28.0 / 1296, -20.0 / 1296}));

  // With v = x⁻¹ y, that of yᵀ x⁻¹ y is -v vᵀ in x and 2 v in y. Here v is (1, -1), then (0, 2).
  const Expr y = array({2, -8, 4, 20}, {2, 2, 1}), form = square(triangular_solve(factor, y, false));
  CHECK(holds(slope(form, x), {2, 2}, {-1, 1, 1, -5}));
  CHECK(holds(slope(form, y), {2, 2, 1}, {2, -2, 0, 4}));
}

TEST_CASE("a matrix that is masked out adds nothing to a gradient, even a singular one") {
  const Expr x = array({4, 0, 0, 1, 0, 0, 0, -1}, {2, 2, 2}), y = array({2, 3}, {2, 1});
  const Expr live = Expr(Numbers{1, 0}) > 0;
  const Expr form = where(live, sum(square(triangular_solve(cholesky_or_nan(x), y, false)), {-2, -1}), 0);
  CHECK(holds(slope(form, x), {2, 2, 2}, {-0.25, -1.5, -1.5, -9, 0, 0, 0, 0}));
  CHECK(holds(slope(form, y), {2, 1}, {1, 6}));
}

}  // namespace variate::test
