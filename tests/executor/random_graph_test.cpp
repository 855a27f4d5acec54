#include "tests/executor/random_graph.h"

#include <doctest/doctest.h>

#include <cmath>

#include "tests/support/device.h"
#include "tests/support/plain_evaluation.h"

namespace variate::test {
namespace {

using Values = RandomGraph::Values;

void check_against_plain_evaluation(Values values, DType dtype, double tolerance, bool with_gradients) {
  const std::vector<Place> all = places();
  for (std::uint64_t seed = 0; seed < graphs(250); ++seed) {
    RandomGraph graph(seed, values, dtype, seed % 50 == 0 ? 300'000 : seed % 3 == 0 ? 300 : 10'000);
    const Exprs fetches =
        joined(graph.outputs, with_gradients ? gradients(graph.outputs[0], graph.inputs) : Exprs{});
    Executor executor(all[seed % all.size()]);
    // The second size mostly reuses the first one's plan.
    for (const std::int64_t growth : {0, 1}) {
      CAPTURE(seed);
      CAPTURE(growth);
      const Feeds feeds = graph.feeds(growth);
      std::vector<Tensor> want;
      try {
        want = evaluate_plainly(graph.program, feeds, fetches, {seed, 3});
      } catch (const Error&) {
        CHECK(growth == 1);
        CHECK_THROWS_AS(executor.run(graph.program, feeds, fetches), Error);
        continue;
      }
      const std::vector<Tensor> got = executor.run(graph.program, feeds, fetches, Generator{seed, 3});
      for (std::size_t fetch = 0; fetch < got.size(); ++fetch) {
        CAPTURE(fetch);
        CHECK(difference(got[fetch], want[fetch], tolerance) == "");
      }
    }
  }
}

TEST_CASE("random graphs of whole numbers equal their plain evaluation exactly") {
  check_against_plain_evaluation(Values::whole, DType::float32, 0, false);
  check_against_plain_evaluation(Values::whole, DType::float64, 0, false);
}

TEST_CASE("random graphs of real numbers equal their plain evaluation") {
  check_against_plain_evaluation(Values::real, DType::float32, 2e-5, false);
  check_against_plain_evaluation(Values::real, DType::float64, 1e-11, false);
}

TEST_CASE("the gradients of random graphs equal their plain evaluation") {
  check_against_plain_evaluation(Values::whole, DType::float64, 1e-11, true);
  check_against_plain_evaluation(Values::smooth, DType::float64, 1e-11, true);
}

/// The feeds with `step` times `direction` added.
Feeds moved(const Feeds& feeds, const Feeds& direction, double step) {
  Feeds result = feeds;
  for (std::size_t i = 0; i < feeds.size(); ++i)
    result[i].value = (feeds[i].value + step * Expr(direction[i].value)).eval();
  return result;
}

TEST_CASE("the first and second derivatives of random graphs equal finite differences") {
  for (std::uint64_t seed = 0; seed < graphs(250); ++seed) {
    CAPTURE(seed);
    RandomGraph graph(seed, Values::smooth, DType::float64, seed % 3 == 0 ? 3'000 : 100);
    const Feeds feeds = graph.feeds(), direction = graph.feeds();
    const auto slope_along = [&](const Expr& f) {
      const Exprs slopes = gradients(f, graph.inputs);
      Expr total = 0;
      for (std::size_t i = 0; i < slopes.size(); ++i) total += sum(slopes[i] * direction[i].value);
      return total;
    };
    const Expr f = sum(sin(graph.outputs[0])), first = slope_along(f);
    const Exprs orders{f, first, slope_along(first)};
    Executor executor;
    const auto at = [&](double step) {
      return executor.run(graph.program, moved(feeds, direction, step), orders, Generator{seed, 0});
    };
    constexpr double step = 1e-6;
    const std::vector<Tensor> here = at(0), ahead = at(step), behind = at(-step);
    for (const int order : {0, 1}) {
      const double change = (ahead[order].item<double>() - behind[order].item<double>()) / (2 * step);
      const double value = here[order].item<double>();
      if (!std::isfinite(value)) continue;  // such as the mean of nothing
      CHECK(std::abs(here[order + 1].item<double>() - change) <=
            1e-6 * (1 + std::abs(change) + std::abs(value)));
    }
  }
}

}  // namespace
}  // namespace variate::test
