#include <atomic>
#include <numeric>

#include "tests/executor/random_graph.h"
#include "tests/executor/thread_ranks.h"
#include "tests/support/checks.h"
#include "tests/support/plain_evaluation.h"

namespace variate::test {
namespace {

constexpr Generator noise{11, 3};
const CPUPlace one_thread{.threads = 1};

Tensor ramp(const Shape& shape) {
  Numbers values(shape.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = 0.25 + static_cast<double>(i * 7 % 13) / 8;
  return {values, shape};
}

struct Sharded {
  Expr input(const std::string& name, const Tensor& value, bool is_sharded = true) {
    feeds.emplace_back(name, value);
    Expr declared = data(name, Shape::filled(value.shape().rank(), dynamic), value.dtype());
    if (is_sharded) sharded.push_back(declared);
    return declared;
  }

  Feeds feeds_of(const Communicator& own) const {
    Feeds part = feeds;
    for (Feed& feed : part) {
      if (std::ranges::count(sharded, program.input(feed.name).node(), &Expr::node) > 0)
        feed.value = Share{own.rank(), own.size()}.of(feed.value);
    }
    return part;
  }

  /// Every rank must get what one process does.
  void check_equal(const Exprs& fetches) const {
    const std::vector<Tensor> want = Executor(one_thread).run(program, feeds, fetches, noise);
    for (const int ranks : {1, 2, 3}) {
      on_ranks(ranks, [&](const auto& own) {
        std::vector<Tensor> got;
        const auto run = [&] {
          got = Executor({own, sharded}, one_thread).run(program, feeds_of(*own), fetches, noise);
        };
        CHECK(error_of(run) == "no error");
        for (std::size_t i = 0; i < got.size(); ++i) CHECK(difference(got[i], want[i], 1e-13) == "");
      });
    }
  }

  void check_error(const Exprs& fetches, const std::string& message) const {
    on_ranks(3, [&](const auto& own) {
      Executor executor({own, sharded}, one_thread);
      CHECK(error_of([&] { executor.run(program, feeds_of(*own), fetches); }) == message);
    });
  }

  /// What rank 0 of 2 takes.
  Profile profile(const Exprs& fetches) const {
    Profile first;
    on_ranks(2, [&](const auto& own) {
      const Profile found = Executor({own, sharded}, one_thread).profile(program, feeds_of(*own), fetches, 0);
      if (own->rank() == 0) first = found;
    });
    return first;
  }

  Program program;
  ProgramGuard guard{program};
  Feeds feeds;
  Exprs sharded;
};

TEST_CASE("a sharded regression and its derivatives equal one process's, with uneven and empty shards") {
  for (const std::int64_t rows : {0, 1, 2, 3, 700}) {
    CAPTURE(rows);
    Sharded job;
    const Expr x = job.input("x", ramp({rows, 3})), y = job.input("y", ramp({rows, 2}));
    const Expr w = job.input("w", ramp({3, 2}), false);
    const Expr centred = x - mean(x, 0), each = Normal(matmul(centred, w), 2).log_prob(y), total = sum(each);
    const Expr slope = gradients(total, {w})[0];
    job.check_equal({total, each, slope, gradients(square(slope), {w})[0], max(y, 0), logsumexp(y),
                     prod(y / 2), sum(y > 1)});
    if (rows > 0) job.check_equal({argmax(y, 0), transpose(y, {1, 0}), reshape(x, {-1}), stack({y, y})});
  }
}

TEST_CASE_FIXTURE(Sharded, "group effects are gathered by sharded indices, and their gradient is summed") {
  const Expr group = input("group", std::vector<std::int64_t>{2, 0, 2, 1, 2});
  const Expr effects = input("effects", ramp({3}), false), own = input("own", ramp({5}), false);
  const Expr total = sum(square(gather(effects, group) * own));
  check_equal(joined({total}, gradients(total, {effects, own})));
}

TEST_CASE_FIXTURE(Sharded, "a fit agrees on ranks whose tables are long, short and empty") {
  const Expr x = input("x", ramp({0})), loc = create_parameter("loc", {}, DType::float64, 0);
  const Expr each = -square(x - loc);
  on_ranks(3, [&](const auto& own) {
    const Numbers rows(std::array{40'000, 10'000, 0}[own->rank()], own->rank() + 1.0);
    const Fit found = fit(program, each, {{"x", rows}}, {.executor = Executor({own, sharded}, one_thread)});
    CHECK(found.converged);
    CHECK(holds(found["loc"].value, {}, {1.2}, 1e-12));
  });
}

TEST_CASE_FIXTURE(Sharded, "draws have the noise of one process, along any axis") {
  const Expr rate = input("rate", ramp({1001}));
  const Expr logits = input("logits", ramp({1001, 4}));
  const MultivariateNormal pair(Numbers{0, 1}, array({2, 1, 1, 2}, {2, 2}));
  const Expr points = pair.rsample({37});
  sharded.push_back(points);
  check_equal({Gamma(rate, 1).rsample({3}), Poisson(rate * 30).sample({2}), Categorical(logits).sample({2}),
               points, mean(pair.log_prob(points))});
}

TEST_CASE_FIXTURE(Sharded, "a rank computes only its own paths, and never holds them all") {
  const Expr scale = input("scale", Tensor(0.5), false);
  const Normal law(1, scale);
  const Expr draw = law.rsample({4'000'000}), price = mean(relu(draw - 1) - law.log_prob(draw));
  sharded.push_back(draw);
  const Profile found = profile({price, gradients(price, {scale})[0]});
  CHECK(found.workspace_bytes < 1 << 20);
  for (const StepProfile& step : found.steps) CHECK(step.rows.size() <= 2'000'000);
}

TEST_CASE_FIXTURE(Sharded, "loops run on each rank's paths, and may reduce over all of them") {
  const Expr start = input("start", ramp({5})), pull = input("pull", ramp({2}), false);
  const Exprs last = while_loop([](const Exprs& v) { return v[0] < 40 && max(v[1]) < 1e6; },
                                [&](const Exprs& v) -> Exprs {
                                  const Expr moved =
                                      Normal(v[1], 0.1).rsample() + sum(pull) * sin(mean(v[1]) - v[1]) / 9;
                                  return {v[0] + 1, moved, v[2] + moved};
                                },
                                {0, start, 0.0});
  const Expr total = sum(square(last[2]));
  const Expr branch = cond(
      total > 0, [&] { return sum(start * total); }, [&] { return total + 1; });
  check_equal(joined({last[1], total, branch}, gradients(total, {pull, start})));
}

TEST_CASE_FIXTURE(Sharded, "a size that is fed can be sharded") {
  const Expr paths = data_size("paths");
  feeds.emplace_back("paths", 1000);
  sharded.push_back(program.input("paths"));
  const Expr price = mean(exp(Normal(replicate(0.0, paths), 1).sample()));
  check_equal({price});
  for (const StepProfile& step : profile({price}).steps) CHECK(step.rows.size() <= 500);
}

TEST_CASE_FIXTURE(Sharded, "an op that would mix the rows of ranks is refused by name") {
  const Expr x = input("x", ramp({6}));
  const auto refused = [](const std::string& op, const std::string& shape) {
    return op + " would mix the rows of different ranks: axis 0 of its argument of shape " + shape +
           " is sharded";
  };
  const std::string sizes = " (feed 'x' has shape [2])";
  check_error({cumsum(x, 0)}, refused("cumsum", "[6]") + sizes);
  check_error({slice(x, {0}, {1}, {6})}, refused("slice", "[6]") + sizes);
  check_error({gather(x, std::vector<std::int64_t>{1, 0})}, refused("take_along_axis", "[6]") + sizes);
}

TEST_CASE_FIXTURE(Sharded, "a bad value on one rank ends all with one message, which counts all rows") {
  const Expr scale = input("scale", Numbers{1, 1, 1, 1, 1, -2, 1});
  const Expr limit = input("limit", Numbers{9, 9, 9, 9, 9, 9, 2.5});
  check_error({sum(Normal(0, scale).entropy())}, "Normal: scale[5] is -2, expected positive");
  const Exprs last = while_loop([](const Exprs& v) { return v[0] < 5; },
                                [&](const Exprs& v) -> Exprs {
                                  return {v[0] + 1, v[1] + sum(Normal(0, limit - v[0]).entropy())};
                                },
                                {0, 0.0});
  check_error({last[1]}, error_of([&] { Executor(one_thread).run(program, feeds, {last[1]}); }));
}

TEST_CASE("a formula that one rank lacks is unavailable on all") {
  on_ranks(2, [](const auto& own) {
    const auto work = [&] {
      if (own->rank() == 1) Laplace(0, 1).covariance();
    };
    CHECK_THROWS_AS(own->together(work), Unavailable);
  });
}

TEST_CASE_FIXTURE(Sharded, "feeds that differ between ranks are refused on all") {
  const Expr x = input("x", ramp({4, 2})), y = input("y", ramp({4}));
  const Expr total = sum(x) + sum(y);
  on_ranks(2, [&](const auto& own) {
    Executor executor({own, sharded});
    const auto error = [&](const Tensor& first, const Tensor& second) {
      return error_of([&] { executor.run(program, {{"x", first}, {"y", second}}, {total}); });
    };
    const int rank = own->rank();
    CHECK(error(ramp({2, 2 + rank}), ramp({2})) ==
          "rank 0 feeds 'x' [-1, 2], 'y' [-1], but rank 1 feeds 'x' [-1, 3], 'y' [-1]");
    CHECK(error(ramp({2, 2}), ramp({1 + 2 * rank}))
              .starts_with("the ranks feed 2 + 2 rows of 'x', but 1 + 3 of 'y'"));
    CHECK(error(ramp({2, 2}), rank == 0 ? ramp({2}) : Tensor(std::vector{1.0F})) ==
          "feed 'y' is float32, expected float64");
    // Only the other rank's rows change.
    for (const std::int64_t rows : {1, 5}) {
      const Tensor size_of_all = executor.run(program, {{"y", ramp({rank == 0 ? 2 : rows})}}, {size(y)})[0];
      CHECK(size_of_all.item<double>() == 2 + rows);
    }
  });
}

TEST_CASE_FIXTURE(Sharded, "all ranks use the best instruction set that they share") {
  const Expr total = sum(input("x", ramp({4})));
  const std::string oldest = instruction_sets().back();
  on_ranks(2, [&](const auto& own) {
    const auto with = [&](const std::string& set) {
      return Executor({own, sharded}, {.threads = 1, .instruction_set = own->rank() == 1 ? set : ""});
    };
    CHECK(with(oldest).profile(program, feeds_of(*own), {total}, 0).instruction_set == oldest);
    CHECK(error_of([&] { with("other"); }).starts_with("the ranks have no instruction set in common"));
  });
}

TEST_CASE_FIXTURE(Sharded, "training takes the same steps as in one process") {
  const Expr x = input("x", ramp({10}));
  const Expr loc = create_parameter("loc", {}, DType::float64, Initializer::named("Normal", {}));
  const Expr latent = create_parameter("latent", {10}, DType::float64, 0);
  Adam(0.1).minimize(mean(square(Normal(loc + latent, 1).rsample() - x)));
  const auto train = [&](Executor executor, const Feeds& rows) {
    executor.run(program.startup());
    for (int step = 0; step < 20; ++step) executor.run(program, rows);
    return global_scope().get("latent");
  };
  const ScopeGuard scope({});
  const Tensor want = train(Executor(one_thread, 5), feeds);
  on_ranks(3, [&](const auto& own) {
    const Tensor got = train(Executor({own, sharded}, one_thread, 5 + own->rank()), feeds_of(*own));
    CHECK(difference(got, want, 1e-12) == "");
  });
}

TEST_CASE("a random graph with a sharded input equals its plain evaluation, or is refused") {
  std::atomic<int> accepted = 0;
  for (std::uint64_t seed = 0; seed < graphs(300); ++seed) {
    RandomGraph graph(seed, RandomGraph::Values::smooth, DType::float64, 2000);
    const auto first = std::ranges::find_if(
        graph.inputs, [](const Expr& x) { return x.rank() > 0 && x.shape()[0] == dynamic; });
    if (first == graph.inputs.end()) continue;
    const Exprs fetches = joined(graph.outputs, gradients(graph.outputs[0], graph.inputs));
    const Feeds feeds = graph.feeds();
    const std::vector<Tensor> want = evaluate_plainly(graph.program, feeds, fetches, noise);
    on_ranks(3, [&](const auto& own) {
      CAPTURE(seed);
      Feeds part = feeds;
      Tensor& rows = part[first - graph.inputs.begin()].value;
      rows = Share{own->rank(), 3}.of(rows);
      std::vector<Tensor> got;
      const std::string error = error_of([&] {
        got = Executor({own, {*first}}, one_thread).run(graph.program, part, fetches, noise);
      });
      if (got.empty()) CHECK_MESSAGE(error.find("would mix the rows") != std::string::npos, error);
      accepted += !got.empty() && own->rank() == 0 ? 1 : 0;
      for (std::size_t i = 0; i < got.size(); ++i) CHECK(difference(got[i], want[i], 1e-9) == "");
    });
  }
  CHECK(accepted > 50);
}

}  // namespace
}  // namespace variate::test
