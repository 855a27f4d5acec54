#include <thread>

#include "tests/cuda/cases.h"
#include "tests/cuda/running/gpu.h"

namespace variate::test {
namespace {

/// What the stand-in was asked for during `work`.
stand_in::Counts asked_during(const std::function<void()>& work) {
  stand_in::counts() = {};
  work();
  return stand_in::counts();
}

struct Squares {
  Program program;
  ProgramGuard guard{program};
  Expr x = data("x", {-1}, DType::float64), scale = data("scale", {}, DType::float64);
  Exprs fetches{sum(square(x)) * scale, x* scale};
  Executor executor{gpu()};
};

TEST_CASE_FIXTURE(Squares, "a steady run is one launch, and new sizes compile nothing" * stand_in_only()) {
  const auto run = [&](std::int64_t count) {
    return asked_during([&] {
      const std::vector<Tensor> out =
          executor.run(program, {{"x", Numbers(count, 2)}, {"scale", 3}}, fetches);
      CHECK(out[0].item<double>() == 12 * count);
      CHECK(holds(out[1], {count}, Numbers(count, 6)));
    });
  };
  CHECK(run(3000).compilations == 1);
  const stand_in::Counts steady = run(4000);
  CHECK(steady.recordings == 0);
  CHECK(steady.graph_launches == 1);
  CHECK(run(70'000).compilations == 0);

  const auto keep_on_device = [&, on_device = DeviceTensor(Numbers(4000, 2), gpu())] {
    return asked_during([&] { executor.run_on_device(program, {{"x", on_device}, {"scale", 3}}, fetches); });
  };
  CHECK(keep_on_device().copied_bytes < 1000);
  CHECK(keep_on_device().recordings == 0);

  stand_in::is_full() = true;
  CHECK(error_of([&] { run(200'000); }).find("out of memory") != std::string::npos);
  stand_in::is_full() = false;
  run(200'000);
}

TEST_CASE_FIXTURE(Squares, "feeds and results stay on a GPU") {
  DeviceTensor values(Numbers(1000, 2), gpu());
  const Feeds feeds{{"x", values}, {"scale", 3}};
  const std::vector<DeviceTensor> first = executor.run_on_device(program, feeds, fetches);
  CHECK(executor.run(program, {{"x", first[1]}, {"scale", first[0]}}, fetches)[0].item<double>() ==
        36'000 * 12'000);

  Function step = executor.compile_on_device(program, feeds, fetches, first);
  values.assign(Numbers(1000, 1));
  step.input(1).data<double>()[0] = 5;
  step();
  CHECK(holds(first[0].to_host(), {}, {5000}));
  CHECK(holds(step.device_output(1).to_host(), {1000}, Numbers(1000, 5)));

  const Profile profile = executor.profile(program, feeds, fetches, 0);
  CHECK(profile.instruction_set.starts_with("sm_"));
  CHECK(profile.steps[0].rows == Shape{1000});

  std::vector<double> totals(3);
  std::vector<std::thread> threads(totals.size());
  for (int i = 0; i < 3; ++i) {
    threads[i] = std::thread([&, i] {
      totals[i] = executor.run(program, {{"x", values}, {"scale", i}}, fetches)[0].item<double>();
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(totals == Numbers{0, 1000, 2000});

  CHECK(error_of([&] { step.input(0); }) == "input 0 is on a GPU; write to its DeviceTensor");
  CHECK(error_of([&] { step.output(0); }) == "output 0 is on a GPU; use device_output");
  CHECK(error_of([&] { values.assign(Numbers(3)); }) == "cannot assign float64[3] to float64[1000]");
  CHECK(error_of([&] {
          executor.compile_on_device(program, feeds, fetches, {first[0], values});
        }) == "output buffer 1 overlaps feed 'x'");
  CHECK(error_of([&] { Executor(CPUPlace{}).run(program, feeds, fetches); }) ==
        "feed 'x' is on GPU 0, but the Executor runs on the CPU");
  CHECK(error_of([] { Executor(CUDAPlace{99}); }).starts_with("there is no GPU 99; this machine has "));
}

TEST_CASE("parameters stay on a GPU while it trains, and follow the Executor that uses them") {
  const Program program;
  const ProgramGuard guard(program);
  const ScopeGuard scope{Scope()};
  const Expr w = create_parameter("w", {2000}, DType::float64), rate = data("rate", {}, DType::float64);
  SGD(0.25).minimize(sum(square(w)) - Exponential(rate).log_prob(1));
  const Exprs loss{sum(w) + Exponential(rate).mean()};
  Executor on_gpu(gpu()), on_cpu(CPUPlace{});
  on_cpu.run(program.startup());
  global_scope().set("w", Numbers(2000, 16));
  on_gpu.run(program, {{"rate", 1}}, loss);
  const stand_in::Counts steady = asked_during([&] { on_gpu.run(program, {{"rate", 1}}, loss); });
  if (!is_testing_a_gpu()) CHECK(steady.copied_bytes < 1000);
  CHECK_THROWS_AS(on_gpu.run(program, {{"rate", -1}}, loss), Error);
  CHECK(holds(global_scope().get("w"), {2000}, Numbers(2000, 4)));
  on_cpu.run(program, {{"rate", 1}}, loss);
  on_gpu.run(program, {{"rate", 1}}, loss);
  CHECK(holds(global_scope().get("w"), {2000}, Numbers(2000, 1)));
}

TEST_CASE("a graph is recorded for each place of cuBLAS's factors, and handles are reused" *
          stand_in_only()) {
  const Program program;
  const ProgramGuard guard(program);
  const Expr x = data("x", {-1, 2}, DType::float64), product = matmul(x, x, true);
  Executor executor(gpu());
  const DeviceTensor ones(Tensor(Numbers(600, 1), {300, 2}), gpu()),
      twos(Tensor(Numbers(800, 2), {400, 2}), gpu());
  const auto run = [&](const DeviceTensor& feed, double entry) {
    return asked_during([&] {
      CHECK(holds(executor.run(program, {{"x", feed}}, {product})[0], {2, 2}, Numbers(4, entry)));
    });
  };
  CHECK(run(ones, 300).products == 1);
  CHECK(run(ones, 300).recordings == 0);
  CHECK(run(twos, 1600).recordings == 1);
  CHECK(run(ones, 300).recordings == 0);
  CHECK(run(twos, 1600).recordings == 0);

  const Function holding_the_kernels = executor.compile(program, {{"x", ones}}, {product});
  run(ones, 300);
  executor = Executor(gpu());
  CHECK(run(ones, 300).cublas_handles == 0);
}

}  // namespace
}  // namespace variate::test
