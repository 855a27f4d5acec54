#include <cmath>

#include "tests/support/checks.h"
#include "variate/ops/builtins.h"

namespace variate::test {
namespace {

TEST_CASE("a Jacobian has the shape of y and then of x, whichever is smaller") {
  const Expr x = array({1, 2}, {2}), m = array({1, 2, 3, 4, 5, 6}, {3, 2});
  CHECK(holds(jacobian(matmul(m, square(x)), x), {3, 2}, {2, 8, 6, 16, 10, 24}));
  CHECK(holds(jacobian(sum(m * x, 0), m), {2, 3, 2}, {1, 0, 1, 0, 1, 0, 0, 2, 0, 2, 0, 2}));
  CHECK(holds(jacobian(m * x, x), {3, 2, 2}, {1, 0, 0, 2, 3, 0, 0, 4, 5, 0, 0, 6}));
  CHECK(holds(jacobian(prod(x), x), {2}, {2, 1}));
  CHECK(holds(jacobian(m, x), {3, 2, 2}, Numbers(12, 0)));
  CHECK(holds(jacobian(array({}, {0}), x), {0, 2}, {}));
}

TEST_CASE("an infinite slope stays in its own entry of a Jacobian") {
  const Expr x = array({0, 4}, {2});
  CHECK(holds(jacobian(sqrt(x), x), {2, 2}, {inf, 0, 0, 0.25}));
}

TEST_CASE("one side of a Jacobian may have a size that the feed sets") {
  const Program program;
  const ProgramGuard guard(program);
  const Expr t = data("t", {-1}), rate = data("rate", {}), y = exp(rate * t);
  const std::vector<Tensor> out = Executor().run(program, {{"t", std::vector{1.0F, 3.0F}}, {"rate", 0}},
                                                 {jacobian(y, rate), jacobian(sum(square(t)), t)});
  CHECK(out[0].dtype() == DType::float32);
  CHECK(holds(out[0], {2}, {1, 3}));
  CHECK(holds(out[1], {2}, {2, 6}));
  CHECK(error_of([&] { jacobian(y, t); }) ==
        "jacobian: the shapes are [-1] and [-1], expected one with no -1 and at most 1024 elements");
  CHECK(error_of([&] { hessian(y, t); }) ==
        "hessian: x has shape [-1], expected no -1 and at most 1024 elements");
}

TEST_CASE("a Hessian is an op of the registry, and can be differentiated again") {
  const Expr x = array({2, 3}, {2}), a = gather(x, 0), b = gather(x, 1);
  const Expr second = (*op_registry().find("hessian"))({a * a * a * b + log(b), x}, {});
  CHECK(holds(second, {2, 2}, {36, 12, 12, -1.0 / 9}));
  CHECK(holds(gradients(second, {x})[0], {2}, {18 + 24, 12 + 2.0 / 27}));
}

}  // namespace
}  // namespace variate::test
