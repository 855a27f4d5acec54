#include "tests/support/checks.h"

namespace variate::test {
namespace {

Program sized_program(const std::string& nodes) {
  return program_from_json(R"({"format": "variate.program", "version": 1,
      "inputs": {"x": {"dtype": "float64", "shape": [-1]}, "n": {"size": true}},
      "outputs": ["y"], "nodes": [)" +
                           nodes + "]}");
}

Tensor run(const Program& program, int n) {
  return Executor().run(program, {{"x", Numbers{2, 3}}, {"n", n}}, {program["y"]}, Generator{7})[0];
}

/// x to the power of n, with a change of sign on the first pass.
const std::string power = R"(
    {"name": ["passes", "power"], "op": "while_loop", "args": {
      "loop_vars": {"i": 0, "p": 1},
      "cond": {"nodes": [{"name": "more", "op": "less_than", "args": ["i", "n"]}], "results": ["more"]},
      "body": {"nodes": [
        {"name": "is_first", "op": "equal", "args": ["i", 0]},
        {"name": "factor", "op": "cond", "args": {"pred": "is_first",
          "true_fn": {"nodes": [{"name": "minus", "op": "negative", "args": ["x"]}], "results": ["minus"]},
          "false_fn": {"results": ["x"]}}},
        {"name": "next_i", "op": "add", "args": ["i", 1]},
        {"name": "next_p", "op": "multiply", "args": ["p", "factor"]}], "results": ["next_i", "next_p"]}}},)";

TEST_CASE("hand-written loops and branches nest, see outer names, are differentiated and are saved") {
  const Program program = sized_program(power + R"({"name": "slope", "op": "grad", "args": ["power", "x"]},
                                                {"name": "y", "op": "grad", "args": ["slope", "x"]})");
  for (const Program& each : {program, program_from_json(program_to_json(program))}) {
    CHECK(holds(run(each, 4), {2}, {-48, -108}));
    CHECK(holds(run(each, 0), {2}, {0, 0}));
  }
}

TEST_CASE("a loaded reverse loop keeps its noise, and can be differentiated again") {
  Program program;
  const ProgramGuard guard(program);
  const Expr x = data("x", {-1}, DType::float64), n = data_size("n");
  const auto step = [](const Exprs& v) { return Exprs{v[0] + 1, sin(Normal(v[1], 1).rsample())}; };
  const Expr end = while_loop([&](const Exprs& v) { return v[0] < n; }, step, {0, x})[1];
  program.add_output("slope", gradients(end, {x})[0]);
  Program loaded = program_from_json(program_to_json(program));
  for (Program* each : {&program, &loaded})
    each->add_output("y", gradients((*each)["slope"], {(*each)["x"]})[0]);
  CHECK(holds(run(loaded, 5), {2}, run(program, 5).to_vector<double>(), 0));
}

TEST_CASE("branches, widened literals and repetitions of static shape are saved") {
  const Program program = sized_program(R"(
      {"name": "pair", "op": "replicate", "args": ["n", 2]},
      {"name": "sum", "op": "while_loop", "args": {"loop_vars": {"s": 0},
        "cond": {"nodes": [{"name": "top", "op": "max", "args": ["s"]},
                           {"name": "more", "op": "less_than", "args": ["top", 10]}], "results": ["more"]},
        "body": {"nodes": [{"name": "next", "op": "add", "args": ["s", "pair"]}], "results": ["next"]}}},
      {"name": "y", "op": "cond", "args": {"pred": false, "true_fn": {"results": [0]},
                                           "false_fn": {"results": ["sum"]}}})");
  CHECK(holds(run(program_from_json(program_to_json(program)), 4), {2}, {12, 12}));
}

TEST_CASE("a mistake in a block is named with its place") {
  const auto error = [](const std::string& nodes) { return error_of([&] { sized_program(nodes); }); };
  CHECK(error(power + R"({"name": "y", "op": "exp", "args": ["factor"]})").find("unknown name") !=
        std::string::npos);
  CHECK(error(R"({"name": "y", "op": "cond", "args": {"pred": true, "true_fn": {"results": [1, 2]},
                  "false_fn": {"results": [3, 4]}}})") ==
        "node 'y': \"name\" has 1 for 2 values; list one name for each");
  CHECK(error(R"({"name": "y", "op": "cond", "args": {"pred": true, "true_fn": {"results": [1]},
                  "false_fn": {"results": ["z"]}}})")
            .starts_with("node 'y': false_fn: results: unknown name"));
}

}  // namespace
}  // namespace variate::test
