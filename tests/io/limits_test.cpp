#include <malloc.h>

#include "tests/io/scratch.h"
#include "tests/support/checks.h"
#include "variate/core/memory_limit.h"
#include "variate/core/sanitizer.h"
#include "variate/io/json_tensor.h"

namespace variate::test {

TEST_CASE("what cannot fit in memory is refused before it is touched") {
  check_refused([] { full({1'000'000, 1'000'000, 1000}, 1, DType::float64).eval(); }, "would take 8000000.");
  check_refused(
      [] {
        io::tensor_to_json(Tensor(DType::float64, {std::int64_t{1} << 50, 0}));
      },
      "as text would take");
  const Shape over_half{static_cast<std::int64_t>(0.6 * memory_limit())};
  for (int repeat = 0; repeat < 2; ++repeat) {
    const Tensor first(DType::boolean, over_half);
    check_refused([&] { return Tensor(DType::boolean, over_half); }, "GB of memory, but there is only");
  }
}

// A sanitizer's allocator is not the one that mallinfo2 reports on.
TEST_CASE("runs and dynamic-mode calls do not grow memory" * doctest::skip(is_sanitized)) {
  const auto growth = [](const std::function<void(int)>& call) {
    constexpr int calls = 2000;
    // The caches fill up in the first half.
    for (int i = 0; i < calls; ++i) call(i);
    const auto before = static_cast<std::int64_t>(mallinfo2().uordblks);
    for (int i = calls; i < 2 * calls; ++i) call(i);
    return (static_cast<std::int64_t>(mallinfo2().uordblks) - before) / calls;
  };
  CHECK(growth([](int i) { Normal(Tensor(0.5 * i), 2).log_prob(Gamma(2, 1 + i).sample({3})).eval(); }) < 8);

  const Program program;
  const ProgramGuard guard(program);
  const Expr x = data("x", {-1}, DType::float64), total = sum(Normal(x, 1).sample());
  Executor executor;
  const auto run = [&](int i, const Expr& fetch) {
    executor.run(program, {{"x", Numbers(1 + i % 100)}}, {fetch});
  };
  CHECK(growth([&](int i) { run(i, total); }) < 8);
  CHECK(growth([&](int i) { run(0, total * i); }) < 8);
}

TEST_CASE("distributions and transforms nest only so far") {
  const auto nested = [](int depth, std::size_t copies) {
    Transform chain = ExpTransform();
    for (int i = 1; i < depth; ++i) chain = ChainTransform(std::vector(copies, chain));
    return chain;
  };
  CHECK(holds(nested(32, 1).forward(0), {}, {1}));
  Distribution cut = Normal(0, 1);
  for (int i = 0; i < 3; ++i) cut = Truncated(cut, -1, 1);
  check_refused([&] { return Truncated(cut, -1, 1); }, "truncations nest more than 3 deep");
  check_refused([&] { nested(33, 1); }, "nest more than 32 deep");
  check_refused([&] { nested(30, 2); }, "more than 10000 distributions and transforms");
}

TEST_CASE("a tensor may have more than 2^31 elements") {
  constexpr std::int64_t rows = 32'769, columns = 65'536;
  Tensor flags(DType::boolean, {rows, columns});
  std::memset(flags.writable_bytes(), 0, flags.size());
  flags.data<bool>()[flags.size() - 2] = true;
  Program program;
  const Expr x = program.add_input("x", {-1, -1}, DType::boolean);
  const std::vector<Tensor> got = Executor().run(program, {{"x", flags}}, {any(x, 1), gather(x, rows - 1)});
  CHECK(std::ranges::find(got[0].values<bool>(), true) - got[0].values<bool>().begin() == rows - 1);
  CHECK(got[1].values<bool>()[columns - 2]);
}

}  // namespace variate::test
