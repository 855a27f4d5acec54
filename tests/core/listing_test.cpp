#include "tests/support/checks.h"

namespace variate::test {

TEST_CASE("a listing has a line for each declaration and node") {
  Program program;
  const ProgramGuard guard(program);
  const Expr x = data("x\n", {-1, 8}), scale = create_parameter("scale", {}, DType::float32, 1, "positive");
  const OriginScope origin("layer 1");
  const Expr weighted = x * std::vector<float>(8, 0.1F), total = sum(weighted, 0);
  program.set_update(scale, scale * 2);
  program.add_output("total", total);
  program.set_seed(7);
  CHECK(to_string(program, {exp(x)}) == R"(seed 7
input "x\n" : float32[-1, 8]
parameter scale : float32[], positive
# layer 1
%0 = constant(value=[0.1, 0.1, 0.1, 0.1, 0.1, 0.1, ...]) : float32[8]
%1 = multiply("x\n", %0) : float32[-1, 8]
%2 = sum(%1, axis=[0], keepdim=false) : float32[8]
%3 = multiply(scale, 2) : float32[]
%4 = exp("x\n") : float32[-1, 8]
update scale = %3
output total = %2
fetch %4
)");
}

TEST_CASE("a listing shows a subgraph once, after the nodes") {
  const Expr x = Tensor(1.0);
  const Expr y =
      custom_gradient(x, {x}, [](const Expr& g, const Expr& value) { return Exprs{multiply(g, value)}; });
  CHECK(to_string(Program(), {y}) == R"(%0 = custom_gradient(1, 1, rule=@0) : float64[]
fetch %0

subgraph @0(%1 : float64[], %2 : float64[])
  %3 = multiply(%1, %2) : float64[]
  return %3
)");
}

}  // namespace variate::test
