#include "tests/support/checks.h"

namespace variate::test {
namespace {

TEST_CASE("literals take the dtype that they meet, at full precision") {
  const Expr single = std::vector{1.0F}, wide = std::vector{1.0}, whole = std::vector<std::int32_t>{3};
  CHECK((single * 0.1).eval().values<float>()[0] == 0.1F);
  CHECK((wide * 0.1).eval().values<double>()[0] == 0.1);
  CHECK((single * log(Expr(2) + 1)).dtype() == DType::float32);
  CHECK((whole * 2).dtype() == DType::int32);
  CHECK(holds(whole * 0.5, {1}, {1.5}));
  CHECK(holds(whole / 2, {1}, {1.5}));
  CHECK((whole * 0.5 + single).dtype() == DType::float32);
  CHECK(Expr(3).eval().dtype() == DType::float64);
  constexpr std::int64_t odd = (std::int64_t{1} << 60) + 1;
  CHECK((Expr(std::vector<std::int64_t>{0}) + odd).eval().item<std::int64_t>() == odd);
}

TEST_CASE("shape and dtype errors come as the graph is built") {
  const Program program;
  const ProgramGuard guard(program);
  const Expr x = data("x", {-1, 3}), y = data("y", {2}), z = data("z", {}, DType::float64);
  CHECK((x + data("column", {5, 1})).shape() == Shape{5, 3});
  CHECK(error_of([&] { x + y; }) == "add: shapes [-1, 3] and [2] do not broadcast");
  CHECK(error_of([&] { x* z; }) == "multiply: float32 meets float64; convert one of them with cast");
  CHECK(error_of([&] { where(x, x, x); }) == "where: 'condition' is float32, expected bool");
  CHECK(error_of([&] { sum(x, 2); }) == "sum: axis 2 is out of range for a tensor of rank 2");
  CHECK(error_of([&] { gather(x, y); }) == "gather: the index is float32, expected int32 or int64");
  CHECK(error_of([&] { x + Expr(); }) == "add: an Expr is used before it is given a value");
  CHECK(error_of([] { data("x", {}); }) == "input 'x' is declared twice");
  CHECK(error_of([&] { x.eval(); }) == "eval: input 'x' needs a feed; use Executor::run");
}

TEST_CASE("guards nest, and an input needs one") {
  const Program outer, inner;
  {
    const ProgramGuard first(outer);
    {
      const ProgramGuard second(inner);
      data("a", {});
    }
    data("b", {});
  }
  CHECK(inner.inputs()[0].name == "a");
  CHECK(outer.inputs()[0].name == "b");
  CHECK(error_of([] { data("c", {}); }) == "data('c') needs static mode: a ProgramGuard, or enable_static()");
}

TEST_CASE("a long chain builds, differentiates, runs and is freed without recursion") {
  const Expr x = Tensor(0.5);
  Expr y = x;
  for (int i = 0; i < 100'000; ++i) y = y + x;
  CHECK(holds(y, {}, {50'000.5}));
  CHECK(holds(gradients(y, {x})[0], {}, {100'001}));
}

}  // namespace
}  // namespace variate::test
