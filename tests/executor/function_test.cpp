#include <cmath>

#include "tests/support/allocations.h"
#include "tests/support/checks.h"
#include "variate/core/sanitizer.h"

namespace variate::test {
namespace {

struct BoundModel {
  Program program;
  ProgramGuard guard{program};
  Executor executor;
  Numbers point{1, 4}, slope{0, 0};
  double value = 0;
  Expr x = data("x", {-1}, DType::float64);
  Expr y = after(sum(log(x)), {require(x > 0, x, "model: x", "positive")});
  Feeds feeds{{"x", Tensor::view(point.data(), {2})}};
  Function bound = executor.compile(program, feeds, {y, gradients(y, {x})[0]},
                                    {Tensor::view(&value, {}), Tensor::view(slope.data(), {2})});
};

TEST_CASE_FIXTURE(BoundModel, "a Function reads and writes the caller's buffers") {
  bound();
  CHECK(value == doctest::Approx(std::log(4)));
  CHECK(slope == Numbers{1, 0.25});
  point[0] = 2;
  CHECK(bound.try_run() == Status::ok);
  CHECK(slope == Numbers{0.5, 0.25});
}

TEST_CASE_FIXTURE(BoundModel, "a Function reports a bad point, and works again at a good one") {
  static_assert(noexcept(bound.try_run()));
  point[1] = -1;
  CHECK(bound.try_run() == Status::bad_value);
  CHECK(bound.error().ends_with(": model: x[1] is -1, expected positive"));
  CHECK_THROWS_WITH(bound(), bound.error().c_str());
  point[1] = 1;
  CHECK(bound.try_run() == Status::ok);
  CHECK(bound.error().empty());
}

TEST_CASE_FIXTURE(BoundModel, "output buffers must fit, and must not overlap a feed") {
  const auto error = [&](const Tensor& output) {
    return error_of([&] { executor.compile(program, feeds, {2 * x}, {output}); });
  };
  CHECK(error(Tensor(DType::float32, {2})) == "output buffer 0 is float32[2], expected float64[2]");
  CHECK(error(feeds[0].value) == "output buffer 0 overlaps feed 'x'");
}

TEST_CASE("a Function allocates nothing, whether it succeeds or fails") {
  const Program program;
  const ProgramGuard guard(program);
  const Expr x = data("x", {-1, 40}), pick = data("pick", {}, DType::int64);
  const Expr hidden = softmax(matmul(x, random_normal({40, 30})));
  const Expr halved = while_loop([](const Exprs& v) { return max(v[0]) > 0.01; },
                                 [](const Exprs& v) { return Exprs{sin(v[0]) / 2}; }, {hidden})[0];
  const Expr branch = cond(
      pick < 1, [&] { return exp(x); }, [&] { return -x; });
  for (const std::int64_t rows : {1, 5000}) {
    Function f = Executor(CPUPlace{})
                     .compile(program, {{"x", full({rows, 40}, 1).eval()}, {"pick", 0}},
                              {gather(cumsum(halved, 1), pick, 1), gradients(halved, {x})[0], branch});
    f();  // starts the threads
    const std::int64_t before = allocation_count();
    const Status good = f.try_run();
    *f.input(1).data<std::int64_t>() = 30;
    const Status bad = f.try_run();
    // The thread sanitizer's build starts new threads for each loop.
    if (!is_sanitized) CHECK(allocation_count() == before);
    CHECK(good == Status::ok);
    CHECK(bad == Status::bad_index);
  }
}

}  // namespace
}  // namespace variate::test
