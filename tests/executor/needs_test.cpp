// Blocks that skip what their conditions leave unused.

#include "variate/executor/cpu/needs.h"

#include <cmath>
#include <random>
#include <set>

#include "tests/support/checks.h"
#include "tests/support/device.h"
#include "tests/support/plain_evaluation.h"
#include "variate/core/subgraph.h"
#include "variate/executor/cpu/target.h"

namespace variate::test {
namespace {

using Names = std::set<std::string>;

/// The ops that a block skips when the first condition of the loop over x has this value throughout.
Names skipped_if(bool value, const std::function<Exprs(const Expr&)>& function) {
  const Type type{DType::float64, {4096}};
  const Traced traced = trace({&type, 1}, [&](const Exprs& args) { return function(args[0]); });
  const Plan plan = make_plan(*traced.subgraph, {&type.shape, 1});
  REQUIRE(plan.steps.size() == 1);
  const cpu::Needs needs(plan.steps[0], plan, 512, *cpu::Target(CPUPlace()).kernels);
  Names names;
  for (const Member& member : plan.steps[0].members) {
    if ((needs.of(member).idle() & cpu::always(0, value)).any())
      names.insert(plan.values[member.value].node->op.name());
  }
  return names;
}

TEST_CASE("a block skips the side that it does not take, and that side's slopes") {
  const auto with_slope = [](const Expr& x) {
    const Expr y = where(x < 1, sin(x), lgamma(x));
    return Exprs{y, gradients(y * x, {x})[0]};
  };
  CHECK(skipped_if(true, with_slope) == Names{"less_than", "lgamma", "digamma", "where", "strong_multiply"});
  CHECK(skipped_if(false, with_slope) == Names{"less_than", "sin", "cos", "where", "strong_multiply"});
  const auto also_fetched = [](const Expr& x) { return Exprs{where(x < 1, exp(sin(x)), x), sin(x)}; };
  CHECK(skipped_if(false, also_fetched) == Names{"less_than", "exp"});
}

/// Runs of many lengths, each below 0, above 1, or mixed with zeros, infinities and NaN.
Tensor runs(std::mt19937& engine, const Shape& shape) {
  const Numbers odd{0, -0.0, inf, -inf, nan, 1, -2, 0.5};
  Numbers values;
  while (std::ssize(values) < shape.size()) {
    const auto kind = engine() % 5;
    for (auto left = engine() % 3000; left > 0; --left) {
      const double size = static_cast<double>(engine() % 64 + 33) / 32;
      values.push_back(kind == 0 ? odd[engine() % odd.size()] : kind < 3 ? -size : size);
    }
  }
  values.resize(shape.size());
  return {values, shape};
}

/// Nested choices that share their conditions and their sides.
Expr random_choices(std::mt19937& engine, Exprs values, const Expr& given) {
  const auto pick = [&](const Exprs& from) { return from[from.size() - 1 - engine() % from.size() % 5]; };
  Exprs conditions{given, values[0]<0, values[1]> 1, values[2] < 0};
  for (int step = 0; step < 14; ++step) {
    const Expr a = pick(values), b = pick(values), c = pick(conditions), d = pick(conditions);
    const Exprs choices{where(c, a, b), where(c, a, 0), where(c, 2, b),   where(c && d, sqrt(a), b),
                        a * b,          a - b,          sqrt(abs(a) + 1), b + sum(a + values[0], -1, true)};
    values.push_back(choices[engine() % choices.size()]);
    if (step % 4 == 0) conditions.push_back(c && values.back() < 1);
  }
  return values.back() + values[values.size() - 2] + values[0];
}

TEST_CASE("skipping changes no value and no derivative") {
  for (unsigned seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    std::mt19937 engine(seed);
    Program program;
    const ProgramGuard guard(program);
    const Expr x = data("x", {-1, 2}, DType::float64), y = data("y", {-1, 2}, DType::float64);
    const Expr s = data("s", {}, DType::float64), given = data("given", {-1, 2}, DType::boolean);
    const Expr value = random_choices(engine, {x, y, s}, given), slope = gradients(value, {x})[0];
    const Exprs fetches{value, slope, gradients(slope, {y})[0]};
    const Shape shape{2003, 2};
    const Feeds feeds{{"x", runs(engine, shape)},
                      {"y", runs(engine, shape)},
                      {"s", seed % 2 == 0 ? -1.5 : 2.0},
                      {"given", (Expr(runs(engine, shape)) < 0).eval()}};
    const std::vector<Tensor> want = evaluate_plainly(program, feeds, fetches);
    const std::vector<Tensor> got = Executor().run(program, feeds, fetches);
    for (std::size_t i = 0; i < got.size(); ++i) CHECK(holds(got[i], shape, want[i].to_vector<double>()));
  }
}

/// Numbers between `low` and `high`, and at one place a number at or just beside an end, or far from both.
template <class T>
std::pair<std::vector<T>, std::size_t> with_one_oddity(std::mt19937& engine, T low, T high) {
  std::vector<T> values(600 + engine() % 5000);
  for (T& x : values) x = std::uniform_real_distribution<T>(low, high)(engine);
  const T end = engine() % 2 == 0 ? low : high, far = inf;
  const T odd[] = {end,  std::nextafter(end, far), std::nextafter(end, -far), far, -far, T(nan), -T(nan),
                   -T(0)};
  const std::size_t at = engine() % 4 == 0 ? values.size() - 1 : engine() % values.size();
  values[at] = odd[engine() % std::size(odd)];
  return {values, at};
}

TEST_CASE_TEMPLATE("one odd element among thousands is neither skipped nor left unchecked", T, float,
                   double) {
  std::mt19937 engine(1);
  const std::vector<Place> all = places();
  const std::pair<T, T> ranges[] = {{0, 1}, {T(0.1), T(0.7)}, {T(-0.3), T(2.9)}, {T(-7.7), T(-1.1)}};
  for (int trial = 0; trial < 900; ++trial) {
    CAPTURE(trial);
    const auto [low, high] = ranges[engine() % std::size(ranges)];
    const auto [values, at] = with_one_oddity(engine, low, high);
    const T odd = values[at];
    const Program program;
    const ProgramGuard guard(program);
    const Expr x = data("x", {-1}, dtype_of<T>);
    const std::pair<Expr, bool> usual_tests[] = {{within(x, low, high), low < odd && odd < high},
                                                 {x >= low && x <= high, low <= odd && odd <= high},
                                                 {!(x < low || x > high), !(odd < low || odd > high)},
                                                 {x > low, odd > low},
                                                 {x <= high, odd <= high},
                                                 {!(x <= low), !(odd <= low)},
                                                 {!(x > high), !(odd > high)},
                                                 {isfinite(x), std::isfinite(odd)},
                                                 {!isnan(x), !std::isnan(odd)}};
    const auto& [usual, passes] = usual_tests[engine() % std::size(usual_tests)];
    const Feeds feeds{{"x", values}};
    Executor executor(all[trial % all.size()]);
    const Tensor picked = executor.run(program, feeds, {where(usual, square(x), -1)})[0];
    CHECK((picked.values<T>()[at] != -1) == passes);
    const Expr checked = after(-x, {require(usual, x, "x", "usual")});
    const auto check = [&] { executor.run(program, feeds, {checked}); };
    if (passes) {
      CHECK_NOTHROW(check());
    } else {
      CHECK(error_of(check).starts_with("x[" + std::to_string(at) + "] is "));
    }
  }
}

TEST_CASE("a check of whole rows names the first element of the row that fails") {
  for (const std::int64_t columns : {4, 700}) {
    Numbers numbers(900 * columns, 1);
    numbers[877 * columns] = -1e4;
    const Expr x(Tensor(numbers, {900, columns}));
    const Expr check = require(sum(x, 1, true) > 0, x, "x", "a positive total");
    CHECK(error_of([&] { after(-x, {check}).eval(); }).starts_with("x[877, 0] is -10000"));
  }
}

TEST_CASE("a long nest of choices needs no deep stack") {
  const Expr x(Tensor(Numbers(600, 2), {600})), is_positive = x > 0;
  Expr nest = x * x;
  for (int depth = 0; depth < 50'000; ++depth) nest = where(is_positive, nest, x);
  CHECK(holds(nest, {600}, Numbers(600, 4)));
}

TEST_CASE("skipping keeps the sign of a plain zero") {
  const Expr x(Tensor(Numbers(5000, 2), {5000})), picked = where(x < 1, exp(x), 0);
  CHECK(holds(1 / -picked, {5000}, Numbers(5000, -inf)));
  CHECK(holds(1 / -cast(x < 1 && exp(x) < 2, DType::float64) + picked, {5000}, Numbers(5000, -inf)));
}

TEST_CASE("a bad index is reported on a side that no element takes") {
  const Expr x(Tensor(Numbers(5000, 2), {5000})), index = cast(x * 4, DType::int64);
  CHECK(error_of([&] {
          where(x < 1, exp(gather(array({1, 2}, {2}), index)), x).eval();
        }).starts_with("index 8 is out of range"));
}

}  // namespace
}  // namespace variate::test
