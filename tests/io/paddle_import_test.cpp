// What an imported model computes is compared with Paddle's own results in parity/. These tests are of the
// rest.
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

#include "tests/io/scratch.h"
#include "tests/support/checks.h"
#include "variate/io/files.h"
#include "variate/variate.h"

namespace variate::test {
namespace {

const std::string example = project_file("examples/paddle_model");

/// A copy of the example, to damage.
struct Example : Scratch {
  void check_refused_with(const std::string& program, const std::string& weights, const std::string& words) {
    write("model.json", program);
    write("model.pdiparams", weights);
    check_refused([&] { import_paddle(path("model")); }, words);
  }
  std::string edited(const std::string& from, const std::string& to) const {
    REQUIRE(json.find(from) != std::string::npos);
    return std::string(json).replace(json.find(from), from.size(), to);
  }

  std::string json{io::FileBytes(PaddleFiles(example).program).view()};
  std::string params{io::FileBytes(PaddleFiles(example).weights).view()};
};

/// Writes a model whose every value is a float64 vector. The first is the input x.
struct Model : Scratch {
  Model() { add("data", {}, attr("name", "str", R"("x")")); }
  static std::string attr(const char* name, const char* kind, const std::string& value) {
    return fmt::format(R"({{"N": "{}", "AT": {{"#": "0.a_{}", "D": {}}}}})", name, kind, value);
  }
  /// Returns the id of the op's result.
  int add(const char* op, const std::vector<int>& operands, const std::string& attrs = "") {
    constexpr auto type = R"({"#": "0.t_dtensor", "D": [{"#": "0.t_f64"}, [-1], "NCHW", [], 0]})";
    std::vector<std::string> ids;
    ids.reserve(operands.size());
    for (const int id : operands) ids.push_back(fmt::format(R"({{"%": {}}})", id));
    ops.push_back(fmt::format(R"({{"#": "1.{}", "A": [{}], "I": [{}], "O": [{{"%": {}, "TT": {}}}]}})", op,
                              attrs, fmt::join(ids, ","), ops.size() + 1, type));
    return static_cast<int>(ops.size());
  }
  Program fetching(int id) {
    add("fetch", {id}, attr("name", "str", R"("y")"));
    return import_paddle(write("model.json", fmt::format(R"({{"base_code": {{"magic": "pir", "version": 4}},
        "program": {{"regions": [{{"blocks": [{{"ops": [{}]}}]}}]}}}})",
                                                         fmt::join(ops, ","))));
  }

  static constexpr int x = 1;
  std::vector<std::string> ops;
};

TEST_CASE("an imported model takes any batch, and its weights are parameters") {
  const Program model = import_paddle(example);
  REQUIRE(model.parameters().size() == 2);
  CHECK(model.parameter("fc_0.w_0").trainable);
  const Expr log_prob = model.outputs().at(0).value;
  const Expr slope = gradients(log_prob, {model["fc_0.b_0"]})[0];
  Executor executor;
  executor.run(model.startup(), {}, {});

  const double loc = 0.5 * 0.25 + 2 * -0.5 + 0.125, log_scale = -0.25 + 0.25 * -0.5 - 0.25;
  const double z = (1 - loc) / std::exp(log_scale);
  for (const std::int64_t rows : {1, 5}) {
    const Tensor x = broadcast_to(std::vector{0.25, -0.5}, {rows, 2}).eval();
    const auto got = executor.run(model, {{"x", x}, {"y", std::vector(rows, 1.0)}}, {log_prob, slope});
    CHECK(got[0].shape() == Shape{rows});
    // Paddle has rounded the constant term to float32.
    const double constant = static_cast<float>(std::log(2 * std::numbers::pi) / 2);
    CHECK(got[0].values<double>().back() ==
          doctest::Approx(-z * z / 2 - log_scale - constant).epsilon(1e-14));
    CHECK(got[1].values<double>()[1] == doctest::Approx(rows * (z * z - 1)).epsilon(1e-14));
  }
}

TEST_CASE_FIXTURE(Model, "one error lists every op that cannot be imported") {
  const int first = add("cummax", {x}), second = add("cummax", {add("exp", {first})});
  const int third = add("log", {second}, attr("base", "f32", "2.0"));
  const int fourth = add("dropout", {third}, attr("is_test", "bool", "false"));
  const int fifth = add("sin", {add("isnan", {fourth})}, attr("table", "pointer", "0"));
  check_refused(
      [&] {
        fetching(add("add", {fifth, 99}));
      },
      "model.json: cannot import 'add' (it uses value 99, which no op before it gives); "
      "'cummax' (not supported) 2 times; "
      "'dropout' (this value of the attr 'is_test' is not supported); "
      "'isnan' (it would give bool [-1] where Paddle gives float64 [-1]); "
      "'log' (unknown attr 'base', expected none); 'sin' (the attr 'table' is not supported)");
}

TEST_CASE_FIXTURE(Model, "an op that works in place changes its operand for the ops after it") {
  const int target = add("square", {x}), before = add("assign", {target});
  add("sqrt_", {add("add_", {target, target})});
  const Program model = fetching(add("subtract", {before, target}));
  const Tensor y = Executor().run(model, {{"x", std::vector{3.0}}}, {model.output("y")})[0];
  CHECK(y.item<double>() == doctest::Approx(9 - std::sqrt(18)));
}

TEST_CASE_FIXTURE(Model, "a write that others would see is refused") {
  SUBCASE("to a feed") { add("exp_", {x}); }
  SUBCASE("to a detached tensor") { add("exp_", {add("share_data_", {add("square", {x})})}); }
  check_refused([&] { fetching(x); },
                "'exp_' (it writes to a feed, a parameter or memory that two tensors share)");
}

TEST_CASE_FIXTURE(Model, "a setting that depends on a feed is refused") {
  check_refused([&] { fetching(add("unsqueeze", {x, x})); }, "known only at run time");
}

TEST_CASE_FIXTURE(Model, "a range that ends at a feed's value must be summed away") {
  const std::string dtype = attr("dtype", "str", R"("float64")");
  const int one =
      add("full_int_array", {}, dtype + "," + attr("value", "array", R"([{"#": "0.a_i64", "D": 1}])"));
  const int range = add("arange", {one, x, one}, dtype);
  SUBCASE("fetched") {
    check_refused([&] { fetching(range); }, "'fetch' (its size depends on the values");
  }
  SUBCASE("set against a feed") {
    check_refused([&] { fetching(add("add", {range, x})); }, "'add' (a range whose end depends on a feed");
  }
}

TEST_CASE_FIXTURE(Example, "weights that are cut short, or are another model's, are refused") {
  for (std::size_t size = 0; size < params.size(); ++size)
    check_refused_with(json, params.substr(0, size), "the file is cut short");
  check_refused_with(json, params + "more", "model.pdiparams: 4 bytes follow the program's 2 parameters");
  check_refused_with(json, json, "parameter 'fc_0.b_0': this is not a dense tensor");
  check_refused_with(edited("[2,2]", "[2,3]"), params,
                     "the file holds float64 [2, 2] where the program declares float64 [2, 3]");
  check_refused_with(edited("0.t_f64", "0.t_f16"), params, "parameter 'fc_0.b_0': its type is not");
  check_refused([&] { import_paddle(write("alone.json", json)); }, "alone.pdiparams: cannot open");
}

TEST_CASE_FIXTURE(Example, "a file that is not a whole program of Paddle 3 is refused") {
  check_refused_with(json.substr(0, json.size() / 2), params, "model.json: not valid JSON");
  check_refused_with(R"({"format": "variate.program"})", params, "not a program saved by Paddle 3");
  check_refused_with(edited(R"("version":4)", R"("version":5)"), params, "has version 5, expected at most 4");
  check_refused_with(edited(R"("I":)", R"("J":)"), params, "the key 'I' is missing");
  check_refused([] { import_paddle("model.pdmodel"); }, "the format of Paddle 2");
}

}  // namespace
}  // namespace variate::test
