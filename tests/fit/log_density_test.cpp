#include <cmath>

#include "tests/support/allocations.h"
#include "tests/support/checks.h"
#include "tests/support/device.h"

namespace variate::test {
namespace {

/// Under a Gamma(3, 2) rate and Dirichlet(1, 2, 3) shares, with x from Normal(loc, 1).
struct Posterior {
  ScopeGuard scope{Scope()};
  Program program;
  ProgramGuard guard{program};
  Expr rate = create_parameter("rate", {}, DType::float64, 2, "positive");
  Expr shares = create_parameter("shares", {3}, DType::float64, 1.0 / 3, "simplex");
  Expr loc = create_parameter("loc", {1, 1}, DType::float32, 0);
  Expr total = Gamma(3, 2).log_prob(rate) + Dirichlet(array({1, 2, 3}, {3})).log_prob(shares) +
               cast(sum(Normal(loc, 1).log_prob(data("x", {-1}))), DType::float64);
  LogDensity density{program, total, {{"x", std::vector{1.0F, 2.0F}}}};
  Numbers gradient = Numbers(4);
};

TEST_CASE_FIXTURE(Posterior, "a LogDensity has the Jacobian terms, and their gradient") {
  CHECK(density.dim() == 4);
  CHECK(density.names() == std::vector<std::string>{"rate", "shares[0]", "shares[1]", "loc[0, 0]"});
  const Numbers point = density.unconstrain({{"shares", Numbers{0.2, 0.3, 0.5}}, {"rate", 3}});
  CHECK(holds(Tensor(point), {4}, {std::log(3), std::log(0.5), std::log(0.6), 0}));
  const LogDensity::Result result = density.value_and_gradient(point, gradient);
  CHECK(result.status == Status::ok);
  // The Jacobians are the rate, and the product of the shares.
  const double want = std::log(4 * 27) - 6 + std::log(60 * 0.2 * 0.09 * 0.125) - std::log(2 * pi) - 2.5;
  CHECK(result.value == doctest::Approx(want).epsilon(1e-14));
  CHECK(holds(Tensor(gradient), {4}, {3 - 6, 1 - 6 * 0.2, 2 - 5 * 0.375, 3}, 1e-13));

  const Feeds values = density.constrain(point);
  CHECK(values[1].name == "shares");
  CHECK(holds(values[1].value, {3}, {0.2, 0.3, 0.5}));
  CHECK(values[2].value.dtype() == DType::float32);
  CHECK(holds(density.constrain(density.unconstrain())[0].value, {}, {2}));
}

TEST_CASE_FIXTURE(Posterior, "a bad point gives -inf and a status, with no exception and no allocation") {
  static_assert(noexcept(density.value_and_gradient(gradient, gradient)));
  const std::vector<Numbers> points{{0, 0, 0, 0},   {1000, 0, 0, 0}, {nan, 0, 0, 0}, {0, 0, 0, 1e200},
                                    {0, 0, 0, inf}, {0, 0, 0},       {1, 1, 1, 1}};
  for (const Numbers& point : points) {
    const std::int64_t before = allocation_count();
    const LogDensity::Result result = density.value_and_gradient(point, gradient);
    const std::int64_t allocated = allocation_count() - before;
    const bool is_good = &point == &points.front() || &point == &points.back();
    if (!is_testing_a_gpu()) CHECK(allocated == 0);
    CHECK((result.status == Status::ok) == is_good);
    CHECK((result.value == -inf) != is_good);
    CHECK((gradient == Numbers(4, 0)) != is_good);
    CHECK(density.error().empty() == is_good);
  }
  density.value_and_gradient(points[4], gradient);
  CHECK(density.error().ends_with(": Normal: loc[0, 0] is inf, expected finite"));
}

TEST_CASE_FIXTURE(Posterior, "constrain and unconstrain refuse what does not fit") {
  CHECK(error_of([&] { density.constrain(Numbers(3)); }) == "the point has 3 numbers, expected 4");
  CHECK(error_of([&] {
          density.unconstrain({{"rate", 0}});
        }) == "parameter 'rate': the value is 0, expected positive");
  CHECK(error_of([&] {
          density.unconstrain({{"rat", 1}});
        }) == "unknown parameter 'rat'; did you mean 'rate'?");
}

}  // namespace
}  // namespace variate::test
