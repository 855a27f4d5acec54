#include <thread>

#include "tests/support/checks.h"

namespace variate::test {
namespace {

/// A program that adds its positive input to the parameter "total".
struct Adder {
  Adder() { main.set_update(total, total + after(step, {require(step > 0, step, "step", "positive")})); }

  double stored() const { return global_scope().get("total").item<double>(); }

  Program main, startup;
  ProgramGuard guard{main, startup};
  ScopeGuard scope{Scope()};
  Expr total = create_parameter("total", {}, DType::float64, 10);
  Expr step = data("step", {}, DType::float64);
  Executor executor;
};

}  // namespace

TEST_CASE_FIXTURE(Adder, "updates run whatever is fetched, and a fetched parameter has its new value") {
  executor.run(startup);
  executor.run(main, {{"step", 1}});
  const std::vector<Tensor> got = executor.run(main, {{"step", 2}}, {total, total * 1});
  CHECK(holds(got[0], {}, {13}));
  CHECK(holds(got[1], {}, {11}));
  CHECK(holds(executor.run(main.clone(true), {}, {"total"})[0], {}, {13}));
}

TEST_CASE_FIXTURE(Adder, "a run that fails changes no parameter, and nor does a profile") {
  executor.run(startup);
  CHECK(error_of([&] { executor.run(main, {{"step", -1}}); }) != "no error");
  executor.profile(main, {{"step", 1}}, {}, 0);
  CHECK(stored() == 10);
}

TEST_CASE_FIXTURE(Adder, "a parameter that the Scope lacks, or holds in another type, is named") {
  const auto run = [&] { executor.run(main, {{"step", 1}}); };
  CHECK(error_of(run) == "parameter 'total' has no value; run the startup program, or load the parameters");
  global_scope().set("total", std::vector<float>{1, 2});
  CHECK(error_of(run) == "parameter 'total' is float64[], but the Scope holds float32[2]");
}

TEST_CASE_FIXTURE(Adder, "a feed takes the place of the Scope's value") {
  CHECK(holds(executor.run(main.clone(true), {{"total", 4}}, {total * 2})[0], {}, {8}));
}

TEST_CASE_FIXTURE(Adder, "each Scope has its own values, and an update can be added after a run") {
  executor.run(startup);
  executor.run(main, {{"step", 1}});
  {
    const ScopeGuard other({});
    executor.run(main.startup());
    executor.run(main, {{"step", 5}});
    CHECK(stored() == 15);
  }
  main.set_update(total, main.updated(total) * 2);
  executor.run(main, {{"step", 1}});
  CHECK(stored() == 24);
}

TEST_CASE_FIXTURE(Adder, "a Function follows its Scope") {
  executor.run(startup);
  Function read = executor.compile(main.clone(true), {}, {total}),
           add = executor.compile(main, {{"step", 1}}, {});
  for (int i = 1; i <= 3; ++i) {
    add();
    read();
    CHECK(holds(read.output(0), {}, {10.0 + i}));
  }
  global_scope().set("total", Tensor(true));
  CHECK(read.try_run() == Status::bad_scope);
}

TEST_CASE_FIXTURE(Adder, "concurrent runs lose no update") {
  executor.run(startup);
  const Program reader = main.clone(true);
  const auto work = [&, shared = global_scope()] {
    const ScopeGuard same(shared);
    for (int i = 0; i < 500; ++i) {
      executor.run(main, {{"step", 1}});
      executor.run(reader, {}, {total});
    }
  };
  std::thread other(work);
  work();
  other.join();
  CHECK(stored() == 1010);
}

TEST_CASE("a Program's seed takes the place of the Executor's") {
  Program program;
  const ProgramGuard guard(program);
  const Expr draw = Normal(0, 1).sample();
  const double seeded = Executor({}, 7).run(program, {}, {draw})[0].item<double>();
  program.set_seed(7);
  CHECK(Executor({}, 8).run(program, {}, {draw})[0].item<double>() == seeded);
}

}  // namespace variate::test
