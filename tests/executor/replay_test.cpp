#include <cmath>
#include <thread>

#include "tests/support/checks.h"

namespace variate::test {

TEST_CASE("graphs of one structure each get their own values from eval") {
  for (const double scale : {0.5, 2.0, 3.25, 1e-200}) {
    CHECK(holds(Exponential(1 / scale).cdf(1.5), {}, {-std::expm1(-1.5 / scale)}));
    CHECK(holds(pow(array({2, 3}, {2}), scale), {2}, {std::pow(2, scale), std::pow(3, scale)}));
  }
  const Expr one = array({1}, {1}), other = array({5}, {1});
  CHECK(holds(one - one, {1}, {0}));
  CHECK(holds(one - other, {1}, {-4}));
}

TEST_CASE("an error in eval names its own line, not that of an earlier graph of the same structure") {
  const Expr fine = Normal(0, array({1}, {})).entropy();
  const int line = __LINE__ + 1;
  const Expr bad = Normal(0, array({-1}, {})).entropy();
  fine.eval();
  const std::string expected = "replay_test.cpp:" + std::to_string(line) + ": Normal: scale is -1";
  CHECK_THROWS_WITH(bad.eval(), doctest::Contains(expected.c_str()));
}

TEST_CASE("eval gives draws the noise that a run gives them") {
  Expr walk = array({0, 0, 0}, {3});
  for (int step = 0; step < 4; ++step) walk = Normal(walk, 1).rsample();
  CHECK(holds(walk, {3}, Executor().run(Program(), {}, {walk})[0].to_vector<double>()));
}

TEST_CASE("eval does not store large draws") {
  constexpr std::int64_t count = std::int64_t{1} << 50;
  const Uniform unit(0, 1);
  CHECK(size(unit.sample({count}) + unit.sample({count})).eval().item<double>() == count);
}

TEST_CASE("threads evaluate graphs of one structure at once") {
  std::vector<double> totals(4);
  std::vector<std::thread> threads;
  for (std::size_t t = 0; t < totals.size(); ++t) {
    threads.emplace_back([&totals, t] {
      for (int i = 0; i < 50; ++i) totals[t] += sum(Expr(Numbers(1 + i % 5, t + 1.0))).eval().item<double>();
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(totals == Numbers{150, 300, 450, 600});
}

}  // namespace variate::test
