#include <tbb/global_control.h>

#include <cmath>
#include <cstring>
#include <thread>

#include "tests/support/checks.h"

namespace variate::test {
namespace {

bool same_bits(const std::vector<Tensor>& a, const std::vector<Tensor>& b) {
  return std::ranges::equal(a, b, [](const Tensor& x, const Tensor& y) {
    return x.shape() == y.shape() && std::memcmp(x.bytes(), y.bytes(), x.byte_size()) == 0;
  });
}

std::size_t loop_count(const Profile& profile) {
  return std::ranges::count_if(profile.steps, [](const StepProfile& step) { return !step.rows.empty(); });
}

struct InProgram {
  Program program;
  ProgramGuard guard{program};
  Executor executor{{}, 1};
};

TEST_CASE_FIXTURE(InProgram, "a bad feed is refused by name") {
  const Expr x = data("x", {-1, 2}), y = data("y", {-1, 2}), n = data("n", {}, DType::int64);
  const auto rows = [](std::int64_t count) { return full({count, 2}, 1).eval(); };
  const auto error = [&](const Feeds& feeds) {
    return error_of([&] { executor.run(program, feeds, {x + y}); });
  };
  CHECK(error({{"x", rows(2)}, {"y", rows(2)}}) == "no error");
  CHECK(error({{"x", rows(2)}}) == "feed 'y' is missing, expected float32[-1, 2]");
  CHECK(error({{"z", rows(2)}}) == "unknown input 'z', expected one of x, y, n");
  CHECK(error({{"x", rows(2)}, {"x", rows(2)}}) == "feed 'x' is given twice");
  CHECK(error({{"x", rows(2)}, {"y", rows(2).to(DType::float64)}}) ==
        "feed 'y' is float64, expected float32");
  CHECK(error({{"x", rows(2)}, {"y", rows(2).reshaped({4})}}) == "feed 'y' has shape [4], expected [-1, 2]");
  CHECK(error({{"x", rows(2)}, {"y", rows(3)}}) ==
        "add: shapes [2, 2] and [3, 2] do not broadcast (feed 'x' has shape [2, 2], 'y' has shape [3, 2])");
  CHECK(error_of([&] { executor.run(program, {{"n", 2.5}}, {n}); }) == "feed 'n': 2.5 does not fit int64");
  CHECK(error_of([&] { executor.run(Program(), {}, {n}); }) == "input 'n' belongs to another Program");
}

TEST_CASE_FIXTURE(InProgram, "an output may be a feed, a constant or another output") {
  const Expr x = data("x", {2}, DType::float64), y = x + 1;
  const Tensor fed = Numbers{1, 2};
  const std::vector<Tensor> out = executor.run(program, {{"x", fed}}, {x, y, reshape(y, {2, 1}), 7});
  CHECK(holds(out[0], {2}, {1, 2}));
  CHECK(out[0].bytes() != fed.bytes());
  CHECK(holds(out[1], {2}, {2, 3}));
  CHECK(holds(out[2], {2, 1}, {2, 3}));
  CHECK(holds(out[3], {}, {7}));
}

TEST_CASE_FIXTURE(InProgram, "a program runs at one size after another") {
  const Expr x = data("x", {-1}, DType::float64);
  const Exprs fetches{mean(x), sum(slice(x, {0}, {-3}, {1 << 30})), gradients(x + sum(x), {x})[0]};
  for (const int n : {700, 701, 1000, 3, 1, 700, 5000}) {
    const auto out = executor.run(program, {{"x", arange(0, n, 1, DType::float64).eval()}}, fetches);
    CHECK(holds(out[0], {}, {(n - 1) / 2.0}));
    CHECK(holds(out[1], {}, {n < 3 ? 0 : 3.0 * n - 6}));
    CHECK(holds(out[2], {n}, Numbers(n, n + 1)));
  }
}

TEST_CASE_FIXTURE(InProgram, "a plan serves again after feeds that it had to refuse") {
  const Expr x = data("x", {-1}, DType::float64), y = data("y", {-1}, DType::float64);
  const Exprs fetches{sum(x) + sum(y) + sum(replicate(1.0, data_size("copies")))};
  const auto total = [&](int first, int second, double copies) {
    const Feeds feeds{{"x", Numbers(first, 1)}, {"y", Numbers(second, 1)}, {"copies", copies}};
    return executor.run(program, feeds, fetches)[0].item<double>();
  };
  CHECK(total(100, 100, 20) == 220);
  CHECK(total(100, 90, 20) == 210);
  CHECK(total(100, 100, 20) == 220);
  CHECK_THROWS_AS(total(110, 110, -1), Error);
  CHECK(total(110, 110, 20) == 240);
}

TEST_CASE_FIXTURE(InProgram, "a seed fixes the sequence of runs, whatever else is fetched") {
  const Expr a = random_normal({5}), b = random_normal({5});
  const auto first = executor.run(program, {}, {a, b}), second = executor.run(program, {}, {a, b});
  CHECK_FALSE(same_bits({first[0]}, {first[1]}));
  CHECK_FALSE(same_bits(first, second));
  Executor again({}, 1);
  CHECK(same_bits(again.run(program, {}, {b}), {first[1]}));
  CHECK(same_bits(again.run(program, {}, {a}), {second[0]}));
  CHECK(same_bits(Executor().run(program, {}, {a, b}, Generator{1, 1}), second));
  CHECK_FALSE(same_bits(Executor().run(program, {}, {a}), Executor().run(program, {}, {a})));
}

TEST_CASE("in dynamic mode a draw is fixed when it is built") {
  const Expr a = random_uniform({5}), b = random_uniform({5});
  CHECK(same_bits({a.eval()}, {a.eval()}));
  CHECK_FALSE(same_bits({a.eval()}, {b.eval()}));
  CHECK(same_bits({random_uniform({5}, DType::float32, 9).eval()},
                  {random_uniform({5}, DType::float32, 9).eval()}));
}

TEST_CASE("a seed fixes dynamic-mode draws, whatever is evaluated between them") {
  const auto draw = [](int evaluations) {
    seed(3);
    for (int i = 0; i < evaluations; ++i) (Expr(1) + i).eval();
    return random_normal({5}).eval();
  };
  CHECK(same_bits({draw(0)}, {draw(2)}));
}

TEST_CASE_FIXTURE(InProgram, "a long argmax stores neither its values nor their positions") {
  CHECK(executor.profile(program, {}, {argmax(random_normal({5'000'000}), 0)}, 0).workspace_bytes < 1 << 20);
}

TEST_CASE_FIXTURE(InProgram, "results and messages do not depend on the number of threads") {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 7);
  const Expr x = random_normal({100'003, 3}), table = data("table", {50});
  const Expr picked = gather(table, cast(50 * random_uniform({100'003, 1}), DType::int64));
  const Expr y = log_softmax(x * picked);
  const Exprs fetches{y, sum(y), var(y, 0), gradients(y, {table})[0]};
  const Expr checked = after(x, {require(x < 3, x, "x", "under 3")});
  const Feeds feeds{{"table", random_normal({50}, DType::float32, 4).eval()}};
  const auto outcome = [&](int threads) {
    Executor threaded(CPUPlace{.threads = threads}, 5);
    return std::pair{threaded.run(program, feeds, fetches),
                     error_of([&] { threaded.run(program, {}, {checked}); })};
  };
  const auto alone = outcome(1);
  CHECK(alone.second.ends_with("expected under 3"));
  for (const int threads : {2, 7}) {
    const auto shared = outcome(threads);
    CHECK(same_bits(shared.first, alone.first));
    CHECK(shared.second == alone.second);
  }
}

TEST_CASE_FIXTURE(InProgram, "several threads run one program at once") {
  const Expr x = data("x", {-1}, DType::float64), total = sum(square(x));
  std::vector<int> wrong(4);
  {
    std::vector<std::jthread> callers;
    callers.reserve(wrong.size());
    for (std::size_t caller = 0; caller < wrong.size(); ++caller) {
      callers.emplace_back([&, caller] {
        for (int n = 1; n < 100'000; n += 997) {
          const auto value = static_cast<double>(caller);
          wrong[caller] += executor.run(program, {{"x", Numbers(n, value)}}, {total})[0].item<double>() !=
                           n * value * value;
        }
      });
    }
  }
  CHECK(wrong == std::vector<int>(4, 0));
}

TEST_CASE_FIXTURE(
    InProgram, "a value and its gradient fuse into one loop, through rows that are reduced and read back") {
  const Expr x = data("x", {-1, 11}), w = data("w", {11});
  const Expr loss = mean(logsumexp(x * w, 1) + sigmoid(matmul(x, w)));
  const Feeds feeds{{"x", full({50'000, 11}, 1).eval()}, {"w", full({11}, 1).eval()}};
  const Profile profile =
      Executor(CPUPlace{}).profile(program, feeds, joined({loss}, gradients(loss, {x, w})), 0);
  CHECK(loop_count(profile) == 1);
  CHECK(profile.workspace_bytes < 1 << 20);
}

TEST_CASE_FIXTURE(InProgram, "large draws are computed again, not stored, when two loops need them") {
  const Expr spread = var(exp(random_normal({10'000'000}, DType::float64) / 2));
  const Profile profile = executor.profile(program, {}, {spread}, 0);
  CHECK(loop_count(profile) == 2);
  CHECK(profile.workspace_bytes < 1 << 20);
  CHECK(holds(executor.run(program, {}, {spread})[0], {}, {std::expm1(0.25) * std::exp(0.25)}, 0.005));
}

TEST_CASE("an instruction set that the machine lacks is refused") {
  CHECK(error_of([] {
          Executor(CPUPlace{.instruction_set = "mmx"});
        }).starts_with("this machine cannot run the instruction set 'mmx'"));
}

}  // namespace
}  // namespace variate::test
