// Cheap ops that run as one kernel must give what they would one by one, to the last bit.

#include <cmath>
#include <random>

#include "tests/support/checks.h"
#include "tests/support/device.h"
#include "tests/support/plain_evaluation.h"

namespace variate::test {
namespace {

/// Mostly ordinary numbers, with zeros of both signs and infinities here and there.
Tensor awkward_numbers(std::int64_t count, DType dtype, std::minstd_rand& engine) {
  constexpr double edges[] = {0.0, -0.0, inf, -inf, 1, -1};
  Numbers numbers(count);
  for (double& x : numbers)
    x = engine() % 16 == 0 ? edges[engine() % std::size(edges)] : static_cast<double>(engine()) / 3e8 - 3;
  return Tensor(numbers).to(dtype);
}

constexpr int link_count = 9;

Expr linked(int which, const Expr& x, const Expr& y) {
  switch (which) {
    case 0: return x + y;
    case 1: return x - y;
    case 2: return y - x;
    case 3: return x * y;
    case 4: return strong_multiply(y, x);
    case 5: return x / y;
    case 6: return strong_divide(x, y);
    case 7: return y / x;
    default: return square(x);
  }
}

bool same_numbers(const Tensor& x, const Tensor& y) {
  return std::ranges::equal(x.to_vector<double>(), y.to_vector<double>(), [](double a, double b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
  });
}

TEST_CASE("chains of cheap ops have the bits of the ops taken one by one") {
  std::minstd_rand engine(1);
  const std::vector<Place> all = places();
  for (int trial = 0; trial < 1500; ++trial) {
    CAPTURE(trial);
    const DType dtype = engine() % 2 == 0 ? DType::float32 : DType::float64;
    const std::int64_t count = trial % 10 == 0 ? 1500 : 75;
    const Program program;
    const ProgramGuard guard(program);
    Feeds feeds;
    const auto input = [&](std::int64_t length) {
      feeds.emplace_back("x" + std::to_string(feeds.size()), awkward_numbers(length, dtype, engine));
      return data(feeds.back().name, {length}, dtype);
    };
    Exprs values{input(count)};
    for (auto links = 2 + engine() % 4; links > 0; --links) {
      const auto source = engine() % 8;
      const Expr other = source == 0 ? values[engine() % values.size()] : input(source < 4 ? 1 : count);
      values.push_back(linked(static_cast<int>(engine() % link_count), values.back(), other));
    }
    // Only at the end, since the simplifier would move it past a strong zero, which has no sign.
    if (engine() % 4 == 0) values.push_back(-values.back());
    Executor executor(all[trial % all.size()]);
    const std::vector<Tensor> want = evaluate_plainly(program, feeds, values, {});
    const std::size_t middle = engine() % values.size();
    const std::vector<Tensor> got = executor.run(program, feeds, {values.back(), values[middle]});
    CHECK(same_numbers(got[0], want.back()));
    CHECK(same_numbers(got[1], want[middle]));
  }
}

TEST_CASE("a summed product leaves out the lanes past its end, and keeps the strong zero") {
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const std::int64_t count : {513, 1031, 40'003}) {
      const Expr position = arange(0, static_cast<double>(count), 1, dtype);
      const Expr x = where(position == 300, inf, full({count}, 3, dtype)).eval();
      const Expr y = where(position == 300, 0, full({count}, 2, dtype)).eval();
      CHECK(holds(sum(strong_multiply(x, y)), {}, {6.0 * static_cast<double>(count - 1)}));
      CHECK(holds(sum(square(y)), {}, {4.0 * static_cast<double>(count - 1)}));
      CHECK(std::isnan(sum(x * y).eval().item<double>()));
    }
  }
}

}  // namespace
}  // namespace variate::test
