#include "tests/support/checks.h"

namespace variate::test {

TEST_CASE("the startup program sets a parameter to its initial value") {
  const Program main, startup;
  const ProgramGuard guard(main, startup);
  const ScopeGuard scope({});
  const Expr w = create_parameter("w", {2}, DType::float32, 1.5);
  Executor executor;
  executor.run(startup);
  CHECK(holds(executor.run(main, {}, {w * 2})[0], {2}, {3, 3}));
}

}  // namespace variate::test
