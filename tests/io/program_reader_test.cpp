#include <cmath>
#include <numbers>

#include "tests/io/scratch.h"
#include "variate/executor/executor.h"
#include "variate/io/program_file.h"

namespace variate::test {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;
const std::string heading = R"({"format": "variate.program", "version": 1, )";

/// A program of these nodes, with the input x and the output y.
Program with_nodes(const std::string& nodes, const std::vector<std::string>& fetches = {}) {
  return program_from_json(heading + R"("inputs": {"x": {"dtype": "float64", "shape": [-1]}}, "nodes": [)" +
                               nodes + R"(], "outputs": ["y"]})",
                           fetches);
}

Tensor run(const Program& program, const std::string& output = "y") {
  return Executor({}, 1).run(program, {{"x", std::vector{1.0, 2.0, 3.0}}}, {program.output(output)})[0];
}

std::string node_y(const std::string& call) { return R"({"name": "y", "op": )" + call + "}"; }

TEST_CASE("arguments and attrs may be given by name or by position") {
  const std::vector<std::pair<std::string, std::vector<double>>> cases{
      {R"("subtract", "args": {"y": 1, "x": "x"})", {0, 1, 2}},
      {R"("arange", "args": [1, 7, 2])", {1, 3, 5}},
      {R"("arange", "attrs": {"end": 1.5, "step": 0.5})", {0, 0.5, 1}},
      {R"("slice", "args": ["x", [0], [1], [3]])", {2, 3}},
      {R"("slice", "args": {"input": "x", "axes": 0, "starts": 0}, "attrs": {"ends": 1})", {1}},
      {R"("clip", "args": ["x", null, 2])", {1, 2, 2}},
      {R"("clip", "args": ["x"], "attrs": {"max": 2.5})", {1, 2, 2.5}},
      {R"("clip", "args": ["x", "-inf", "inf"])", {1, 2, 3}},
      {R"("concat", "args": [["x", "x"], 0])", {1, 2, 3, 1, 2, 3}},
      {R"("concat", "args": ["x", [4]])", {1, 2, 3, 4}},
      {R"("concat", "args": {"x": [[0], "x"]})", {0, 1, 2, 3}},
      {R"("concat", "args": [[[1, 2], [3]], 0])", {1, 2, 3}},
      {R"("concat", "args": [[1, 2], [3]])", {1, 2, 3}},
      {R"("full", "args": [[2], 1.5])", {1.5, 1.5}},
      {R"("full", "args": [[2], 1.5, "int32"])", {1, 1}},
      {R"("full", "args": [1.5], "attrs": {"shape": [2]})", {1.5, 1.5}},
      {R"("cumsum", "args": [[[1, 2], [3, 4]]])", {1, 3, 6, 10}},
      {R"("gather", "args": ["x", [2, 0]])", {3, 1}},
      {R"("mean", "args": ["x"], "doc": "the reduction")", {2}},
      {R"("where", "args": [[true, false, true], "x", 0])", {1, 0, 3}},
  };
  for (const auto& each : cases) {
    INFO(each.first);
    CHECK(run(with_nodes(node_y(each.first))).to_vector<double>() == each.second);
  }
}

TEST_CASE("an op takes Paddle's further arguments, in Paddle's order") {
  const std::vector<std::pair<std::string, Tensor>> cases{
      {R"("sum", "args": ["x", 0, "float32", true])", std::vector{6.0F}},
      {R"("sum", "args": [[1.5, 1.5], null, "int32"])", Tensor(2)},
      {R"("prod", "args": ["x", 0, true, "int32"])", std::vector{6}},
      {R"("cumsum", "args": ["x", 0, "int32"])", std::vector{1, 3, 6}},
      {R"("argmax", "args": ["x", 0, false, "int32"])", Tensor(2)},
      {R"("softmax", "args": [[7, 7], 0, "float32"])", std::vector{0.5F, 0.5F}},
      {R"("softplus", "args": ["x", 2, 1])", std::vector{1.0, 2.0, 3.0}},
      {R"("stack", "args": [[1, 2]])", std::vector{1.0, 2.0}},
  };
  for (const auto& each : cases) {
    INFO(each.first);
    CHECK(same_bits(run(with_nodes(node_y(each.first))), each.second));
  }
  CHECK(run(with_nodes(node_y(R"("softplus", "args": [1, 2])"))).item<double>() ==
        doctest::Approx(std::log1p(std::exp(2)) / 2).epsilon(1e-14));
  CHECK(run(with_nodes(node_y(R"("logit", "args": [0, 0.25])"))).item<double>() ==
        doctest::Approx(-std::log(3)).epsilon(1e-14));
}

TEST_CASE("a range of real literals takes the dtype that it meets") {
  const Program program = with_nodes(R"({"name": "steps", "op": "arange", "args": [0, 1, 0.5]},
      {"name": "y", "op": "add", "args": ["steps", {"dtype": "float32", "values": 1}]})");
  CHECK(same_bits(run(program), std::vector{1.0F, 1.5F}));
}

TEST_CASE("a shape or a family's setting may be an argument or an attr") {
  CHECK(run(with_nodes(node_y(R"("random_uniform", "args": [[4, 2]])"))).shape() == Shape{4, 2});
  CHECK(run(with_nodes(node_y(R"("random_uniform", "args": ["x"])"))).shape() == Shape{3});
  for (const std::string rest : {R"(, 1])", R"(], "attrs": {"reinterpreted_batch_rank": 1})"}) {
    const Program program = with_nodes(R"({"name": "each", "op": "Normal", "args": ["x", 1]},
        {"name": "all", "op": "Independent", "args": ["each")" +
                                       rest + "}," + node_y(R"("entropy", "args": ["all"])"));
    CHECK(run(program).shape().empty());
  }
}

TEST_CASE("whole literals stay exact, and typed ones keep their dtype") {
  const Tensor sum =
      run(with_nodes(node_y(R"("add", "args": [{"dtype": "int64", "values": 1}, 9007199254740992])")));
  CHECK(same_bits(sum, Tensor(std::int64_t{9007199254740993})));
}

TEST_CASE("families, transforms and methods are ops") {
  const Program program = with_nodes(R"(
      {"name": "unit", "op": "Normal", "args": {"scale": 1, "loc": 0}},
      {"name": "mean", "op": "mean", "args": ["unit"]},
      {"name": "shift", "op": "AffineTransform", "args": [1, 2]},
      {"name": "exp", "op": "ExpTransform"},
      {"name": "d", "op": "TransformedDistribution", "args": ["unit", ["shift", "exp"]]},
      {"name": "y", "op": "log_prob", "args": ["d", "x"]})",
                                     {"y", "mean"});
  CHECK(run(program, "mean").item<double>() == 0);
  const double at_one = -0.125 - std::log(2 * std::sqrt(2 * std::numbers::pi));
  CHECK(run(program).values<double>()[0] == doctest::Approx(at_one).epsilon(1e-14));
}

TEST_CASE("a draw without an ordinal never shares the noise of one with") {
  const Program program = with_nodes(R"(
      {"name": "a", "op": "random_normal"},
      {"name": "b", "op": "random_normal", "attrs": {"ordinal": 0}},
      {"name": "y", "op": "subtract", "args": ["a", "b"]})");
  CHECK(run(program).item<double>() != 0);
}

TEST_CASE("a bad node is refused with its name and the cause") {
  const Cases cases{
      {R"("sotfplus", "args": ["x"])", "unknown op 'sotfplus'; did you mean 'softplus'?"},
      {R"("normal", "args": [0, 1])", "unknown op 'normal'; did you mean 'Normal'?"},
      {R"("exp", "arg": ["x"])", "unknown key 'arg'; did you mean 'args'?"},
      {R"("sum", "args": ["x"], "attrs": {"keepdims": true})",
       "sum: unknown attr 'keepdims'; did you mean 'keepdim'?"},
      {R"("Normal", "args": {"loc": 0, "scal": 1})",
       "Normal: unknown argument 'scal'; did you mean 'scale'?"},
      {R"("sum", "args": ["x", 0], "attrs": {"axis": 0})", "sum: 'axis' is given twice"},
      {R"("sum", "args": ["x"], "attrs": {"axis": [0.5]})", "sum: attr 'axis': got 0.5, expected an integer"},
      {R"("add", "args": [null, "x"])", "add: argument 'x' is missing"},
      {R"("exp", "args": ["x", "x"])", "exp: got 2 arguments, expected at most 1"},
      {R"("Normal", "args": [0, 1, 0])", "Normal: got 3 arguments, expected at most 2"},
      {R"("random_normal", "args": [0, 1])", "random_normal: shape: got 0, expected a list"},
      {R"("exp", "args": "x")", "exp: args: got the string 'x', expected a list"},
      {R"("exp", "args": ["X"])", "exp: argument 'x': unknown name 'X'; did you mean 'x'?"},
      {R"("exp", "args": ["y"])", "exp: argument 'x': 'y' is used before it is defined"},
      {R"("exp", "args": [["x", "x"]])", "exp: argument 'x': got a list of names"},
      {R"("exp", "args": [[[1], [2, 3]]])", "exp: argument 'x': the array is ragged"},
      {R"("cast", "args": ["x", "double"])", "cast: attr 'dtype': unknown dtype 'double'"},
      {R"("add", "args": [[1, 2], [1, 2, 3]])", "add: shapes [2] and [3] do not broadcast"},
      {R"("softmax", "args": ["x", 3])", "softmax: axis 3 is out of range"},
      {R"("argmax", "args": [[]])", "argmax: axis 0 of [0] is empty"},
      {R"("cast", "args": ["x"])", "cast: attr 'dtype' is missing"},
      {R"("concat", "args": ["x", null, "x"])", "concat: a part of 'x' is null"},
      {R"("random_normal", "args": {"ordinal": 0})", "random_normal: 'ordinal' belongs in \"attrs\""},
  };
  for (const auto& each : cases)
    check_refused([&] { with_nodes(node_y(each.first)); }, "node 'y': " + each.second);
}

TEST_CASE("a bad file is refused with the place and the cause") {
  const Cases cases{
      {"[]", "not a program"},
      {R"({"format": "variate.program", "version": 2})", "the file is of version 2"},
      {heading + R"("node": []})", "unknown key 'node'; did you mean 'nodes'?"},
      {heading + R"("nodes": []})", "the key 'outputs' is missing"},
      {heading + R"("nodes": [{"op": "exp", "op": "log"}]})", "nodes[0] has the key 'op' twice"},
      {heading + R"("nodes": [{"op": "exp"}]})", "nodes[0]: the key 'name' is missing"},
      {heading + R"("inputs": {"x": {"dtype": "bool", "shape": [-2]}}})",
       "input 'x': shape [-2] has a negative"},
      {heading + R"("inputs": {"nan": {"dtype": "bool", "shape": []}}})", "'nan' is a number"},
  };
  for (const auto& each : cases) check_refused([&] { program_from_json(each.first); }, each.second);
  check_refused([] { with_nodes(R"({"name": "x", "op": "exp", "args": [1]})"); },
                "the name 'x' is already taken");
  check_refused([] { with_nodes(node_y(R"("Normal", "args": [0, 1])")); }, "outputs: 'y' is a distribution");
}

TEST_CASE("a check that is used as a value is true") {
  const Program program = with_nodes(R"({"name": "good", "op": "isfinite", "args": ["x"]},
      {"name": "check", "op": "require", "args": ["good", "x", "x", "finite"]},
      {"name": "y", "op": "add", "args": ["check", "x"]})");
  CHECK(run(program).to_vector<double>() == std::vector{2.0, 3.0, 4.0});
}

TEST_CASE("an error in a run names the node") {
  const Program program = with_nodes(R"({"name": "d", "op": "Laplace", "args": ["x", -2]},
                                        {"name": "y", "op": "entropy", "args": ["d"]})");
  check_refused([&] { run(program); }, "node 'd'");
}

}  // namespace
}  // namespace variate::test
