#include "tests/support/checks.h"
#include "variate/ops/builtins.h"

namespace variate::test {
namespace {

std::string at_line(int line, const std::string& cause) {
  return "caller_test.cpp:" + std::to_string(line) + ": " + cause;
}

}  // namespace

TEST_CASE("an error in a run starts with the line that built the node") {
  Program program;
  const ProgramGuard guard(program);
  const Expr x = data("x", {}, DType::float64), rows = data("rows", {-1}, DType::float64);
  const auto check = [&](const Expr& y, int line, const std::string& cause) {
    const Feeds feeds{{"x", -3}, {"rows", Numbers{1, 2}}};
    CHECK_THROWS_WITH(Executor().run(program, feeds, {y}), doctest::Contains(at_line(line, cause).c_str()));
  };
  const int line = __LINE__ + 1;
  const LogNormal bad(0, x);
  check(bad.log_prob(1), line, "LogNormal: scale is -3");
  check(gradients(bad.entropy(), {x})[0], line, "LogNormal: scale is -3");
  check(Normal(0, 1).cdf(0, {{"scale", x}}), __LINE__, "Normal: scale is -3");
  check(Normal(Numbers{1, 2, 3}, 1).log_prob(rows), __LINE__, "");
  check(AffineTransform(0, x + 3).forward(1), __LINE__, "AffineTransform: scale is 0");
  check(after(x, {require(x > 0, x, "x", "positive")}), __LINE__, "x is -3");
  check(gather(rows, cast(x, DType::int64)), __LINE__, "index -3 is out of range");
  check(cholesky(reshape(x, {1, 1})), __LINE__, "cholesky");

  const Expr three = Numbers{1, 2, 3};
  check(three * rows, __LINE__, "multiply: shapes [3] and [2] do not broadcast");
  check(rows == three, __LINE__, "equal: shapes [2] and [3] do not broadcast");
  check(where(x > 0, rows, three), __LINE__, "where: shapes [2] and [3] do not broadcast");
  check(reshape(rows, {3}), __LINE__, "reshape: cannot reshape [2] to [3]");
  Expr total = three;
  check(total += rows, __LINE__, "add: shapes [3] and [2] do not broadcast");
  check(matmul(array({1, 2, 3}, {1, 3}), rows), __LINE__, "");
}

TEST_CASE("an origin that is given comes before the line, and Variate's own lines are no origin") {
  CHECK(origin_of(*(*op_registry().find("gather"))({Numbers{1}, 0}, {}).node()).empty());
  const OriginScope origin("prior");
  CHECK_THROWS_WITH(Normal(0, -1).entropy().eval(), "prior: Normal: scale is -1, expected positive");
}

}  // namespace variate::test
