#include "tests/cuda/cases.h"
#include "tests/cuda/running/gpu.h"
#include "tests/executor/random_graph.h"

namespace variate::test {
namespace {

void check(const Case& each) {
  Executor executor(gpu());
  CHECK(check_against_cpu(executor, each.program, each.feeds, each.fetches) == "no error");
}

TEST_CASE("every elementwise op and every draw gives on a GPU what it does on the CPU") {
  for (const DType dtype : {DType::float32, DType::float64, DType::int32, DType::int64, DType::boolean})
    check(every_lanewise_op(dtype));
}

TEST_CASE("reductions on a GPU") { check(reductions()); }
TEST_CASE("gathers and scatters on a GPU") { check(gathers_and_scatters()); }
TEST_CASE("ops on whole rows on a GPU") { check(row_ops()); }
TEST_CASE("matrix products on a GPU") { check(products()); }

TEST_CASE("random graphs on a GPU") {
  using Values = RandomGraph::Values;
  for (std::uint64_t seed = 0; seed < graphs(30); ++seed) {
    CAPTURE(seed);
    const Values values = std::array{Values::whole, Values::real, Values::smooth}[seed % 3];
    const bool is_single = values != Values::smooth && seed % 2 == 0;
    RandomGraph graph(seed, values, is_single ? DType::float32 : DType::float64,
                      seed % 10 == 9  ? 100'000
                      : seed % 4 == 0 ? 300
                                      : 10'000);
    const bool with_slopes = !is_single && values != Values::real;
    const Exprs fetches =
        joined(graph.outputs, with_slopes ? gradients(graph.outputs[0], graph.inputs) : Exprs{});
    Executor executor(gpu());
    for (const std::int64_t growth : {0, 1})
      check_against_cpu(executor, graph.program, graph.feeds(growth), fetches);
  }
}

TEST_CASE("loops, branches and their gradients on a GPU") {
  Case each;
  const ProgramGuard guard(each.program);
  const Expr start = each.input({700}), rate = each.input({}, DType::float64, 0.1, 0.2);
  const Exprs last = while_loop([](const Exprs& now) { return now[0] < 5; },
                                [&](const Exprs& now) -> Exprs {
                                  return {now[0] + 1, sin(Normal(now[1], rate).rsample())};
                                },
                                {0, start});
  const Expr chosen = cond(
      sum(last[1]) > 0, [&] { return exp(last[1]); }, [&] { return last[1] * rate; });
  each.fetch({last[0]});
  each.fetch_with_slopes(chosen, {start, rate});
  Executor executor(gpu());
  CHECK(check_against_cpu(executor, each.program, each.feeds, each.fetches) == "no error");
  each.feeds[1].value = Tensor(-1.0);
  CHECK(check_against_cpu(executor, each.program, each.feeds, each.fetches) ==
        "Normal: scale is -1, expected positive");
}

TEST_CASE("a scatter on a GPU is exact to 90 bits of its largest term, and keeps infinities") {
  const Program program;
  const ProgramGuard guard(program);
  const Expr x = data("x", {7}, DType::float64), index = data("index", {-1}, DType::int64),
             term = data("term", {-1}, DType::float64);
  const std::vector<Numbers> groups{
      {0x1p80, 1, -0x1p80}, {inf, 1}, {inf, -inf}, {nan, 1}, {5e-324, 5e-324}, {-1e308, -1e308, 1e308}, {}};
  Numbers terms(1000, 0);
  std::vector<std::int64_t> indices(terms.size(), 0);
  for (std::size_t group = 0; group < groups.size(); ++group) {
    terms.insert(terms.end(), groups[group].begin(), groups[group].end());
    indices.resize(terms.size(), static_cast<std::int64_t>(group));
  }
  const Tensor sums = Executor(gpu()).run(program, {{"x", Numbers(7)}, {"index", indices}, {"term", terms}},
                                          gradients(sum(gather(x, index) * term), {x}))[0];
  CHECK(holds(sums, {7}, {1, inf, nan, nan, 1e-323, -1e308, 0}, 0));
}

TEST_CASE("a GPU reports the fault that the CPU does, and then runs on") {
  Case each;
  const ProgramGuard guard(each.program);
  const Expr scale = each.input({5000}, DType::float32, 1, 2),
             index = each.input({5000}, DType::int64, 0, 5000),
             column = each.input({200, 1}, DType::int64, 0, 3),
             variance = each.input({200, 1, 1}, DType::float64, 1, 2), table = each.input({200, 3});
  each.fetch({sum(gather(Normal(0, scale).log_prob(1), index)), cholesky(variance)});
  each.fetch(gradients(sum(take_along_axis(table, column, 1)), {table}));
  Executor executor(gpu());
  const auto spoiled = [&](std::size_t feed, double value) {
    Feeds feeds = each.feeds;
    Numbers values = feeds[feed].value.to_vector<double>();
    std::fill(values.begin() + 150, values.end(), value - 1);
    values[150] = value;
    feeds[feed].value = Tensor(values, feeds[feed].value.shape()).to(feeds[feed].value.dtype());
    return check_against_cpu(executor, each.program, feeds, each.fetches);
  };
  CHECK(spoiled(0, -0.5) == "Normal: scale[150] is -0.5, expected positive");
  CHECK(spoiled(1, -5001).starts_with(
      "index -5001 is out of range for an axis of size 5000, at element [150]"));
  CHECK(spoiled(2, 3).starts_with("index 3 is out of range for an axis of size 3, at element [150, 0]"));
  CHECK(spoiled(3, 0) == "cholesky: x[150] is not positive definite");
  CHECK(check_against_cpu(executor, each.program, each.feeds, each.fetches) == "no error");
}

TEST_CASE("cuBLAS's products keep the strong zero") {
  Case each;
  const ProgramGuard guard(each.program);
  const Expr x = each.input({300, 2}), w = each.input({2, 3});
  each.feeds[0].value.data<double>()[0] = inf;
  const Expr y = matmul(x, w), slope = gradients(sum(where(isfinite(y), y, 0)), {w})[0];
  Executor executor(gpu());
  check_against_cpu(executor, each.program, each.feeds, {slope});
  CHECK(std::isfinite(executor.run(each.program, each.feeds, {slope})[0].values<double>()[0]));
}

}  // namespace
}  // namespace variate::test
