#include <cmath>

#include "tests/fit/static_mode.h"
#include "tests/io/scratch.h"

namespace variate::test {
namespace {

TEST_CASE_FIXTURE(StaticMode, "the startup program sets a parameter to its initial value") {
  const Expr w = create_parameter("w", {2}, DType::float32, 1.5);
  create_parameter("rows", {2, 2}, DType::int32, std::vector{1.0, 2.0});
  train(0);
  CHECK(holds(executor.run(main, {}, {w * 2})[0], {2}, {3, 3}));
  CHECK(same_bits(stored("rows"), Tensor(std::vector{1, 2, 1, 2}, {2, 2})));
}

TEST_CASE_FIXTURE(StaticMode, "a parameter may start from another's initial value, but not from an input") {
  create_parameter("copy", {3}, DType::float32, create_parameter("drawn", {3}));
  train(0);
  CHECK(same_bits(stored("copy"), stored("drawn")));
  check_refused([] { create_parameter("w", {}, DType::float32, data("x", {})); },
                "the initial value of 'w' depends on 'x'");
}

TEST_CASE_FIXTURE(StaticMode, "programs with one startup program share a parameter by its name") {
  create_parameter("w", {}, float64, 1);
  check_refused([] { create_parameter("w", {}, float64, 1); }, "parameter 'w' is declared twice");
  const Program other;
  const ProgramGuard other_guard(other, startup);
  check_refused([] { create_parameter("w", {2}, float64); }, "its second declaration is float64[2]");
  create_parameter("w", {}, float64, 2);
  train(0);
  for (const Program& program : {main, other}) CHECK(holds(executor.run(program, {}, {"w"})[0], {}, {2}));
}

TEST_CASE_FIXTURE(StaticMode, "each initializer has the mean, spread and range of its formula") {
  struct Row {
    Initializer initializer;
    Shape shape;
    double mean, std, low, high;
  };
  const Shape matrix{100, 300}, kernel{50, 20, 5, 6};
  const auto even = [](const Initializer& initializer, const Shape& shape, double limit) {
    return Row{initializer, shape, 0, limit / std::sqrt(3), -limit, limit};
  };
  const std::vector<Row> rows{
      even(Initializer::named("Uniform"), matrix, 1),
      {Initializer::named("Uniform", {{"low", 2.0}, {"high", 5.0}}), matrix, 3.5, std::sqrt(0.75), 2, 5},
      {Initializer::named("Normal", {{"mean", 1.0}, {"std", 3.0}}), matrix, 1, 3, -inf, inf},
      // scipy.stats.truncnorm(-2, 2) and truncnorm(-1.5, 0.5, 1, 2)
      {Initializer::named("TruncatedNormal"), matrix, 0, 0.87962566, -2, 2},
      {Initializer::truncated_normal(1, 2), matrix, 0.28745423, 1.05876938, -2, 2},
      even(Initializer::xavier_uniform(), matrix, std::sqrt(6.0 / 400)),
      even(Initializer::named("XavierUniform", {{"gain", 2.0}}), kernel, 2 * std::sqrt(6.0 / 2100)),
      {Initializer::xavier_normal({.fan_in = 500}), matrix, 0, 0.05, -inf, inf},
      even(Initializer::kaiming_uniform(), kernel, 0.1),
      even(Initializer::kaiming_uniform({.nonlinearity = "tanh"}), {30000}, 0.05 / 3),
      {Initializer::named("KaimingNormal"), matrix, 0, std::sqrt(0.02), -inf, inf},
      {Initializer::kaiming_normal({.negative_slope = 1, .nonlinearity = "leaky_relu", .mode = "fan_out"}),
       matrix, 0, std::sqrt(1.0 / 300), -inf, inf}};
  for (const Row& row : rows) {
    INFO("row ", &row - rows.data());
    const Expr x = row.initializer(row.shape, float64);
    REQUIRE(x.shape() == row.shape);
    const std::vector<Tensor> got =
        executor.run(main, {}, {mean(x), mean(square(x - row.mean)), min(x), max(x)});
    // Of 30,000 draws, these are five standard errors.
    CHECK(std::abs(got[0].item<double>() - row.mean) < 0.03 * row.std);
    CHECK(std::abs(std::sqrt(got[1].item<double>()) / row.std - 1) < 0.02);
    CHECK(got[2].item<double>() >= row.low);
    CHECK(got[3].item<double>() <= row.high);
  }
}

TEST_CASE_FIXTURE(StaticMode, "a constrained parameter starts at its set's centre") {
  const std::vector<std::pair<const char*, Numbers>> centres{{"positive", {1, 1, 1, 1}},
                                                             {"unit_interval", {0.5, 0.5, 0.5, 0.5}},
                                                             {"nonnegative_integer", {0, 0, 0, 0}},
                                                             {"real_vector", {0, 0, 0, 0}},
                                                             {"logit_vector", {0, 0, 0, 0}},
                                                             {"simplex", {0.5, 0.5, 0.5, 0.5}},
                                                             {"positive_definite", {1, 0, 0, 1}},
                                                             {"lower_cholesky", {1, 0, 0, 1}},
                                                             {"correlation_cholesky", {1, 0, 0, 1}}};
  for (const auto& centre : centres) create_parameter(centre.first, {2, 2}, float64, {}, centre.first);
  train(0);
  for (const auto& centre : centres)
    CHECK_MESSAGE(holds(stored(centre.first), {2, 2}, centre.second), centre.first);
}

TEST_CASE_FIXTURE(StaticMode, "a parameter with no name gets one of its own, and noise of its own") {
  create_parameter("", {4});
  create_parameter("", {4});
  train(0);
  const std::vector<std::string> names = global_scope().names();
  REQUIRE(names.size() == 2);
  CHECK_FALSE(same_bits(global_scope().get(names[0]), global_scope().get(names[1])));
}

TEST_CASE_FIXTURE(StaticMode, "a bad initial value is refused, and declares nothing") {
  const auto refusal = [](const Shape& shape, DType dtype, const std::optional<Initializer>& start,
                          const char* set) {
    return error_of([&] { create_parameter("w", shape, dtype, start, set); });
  };
  CHECK(refusal({2}, float64, std::vector{1.0, -1.0}, "positive") ==
        "parameter 'w': the initial value[1] is -1, expected positive");
  check_holds(refusal({2}, float64, 0.4, "simplex"), "expected a row that sums to 1");
  check_holds(refusal({}, float64, {}, "simplex"), "'simplex' is a set of vectors");
  check_holds(refusal({2}, float64, {}, "one_hot_vector"), "an initial value is needed");
  check_holds(refusal({}, DType::int32, 2.5, "real"), "2.5");
  check_holds(refusal({-1}, float64, 0, "real"), "expected no -1");
  check_holds(refusal({}, float64, 1, "postive"), "unknown constraint 'postive'");
  check_holds(refusal({2}, float64, std::vector{1.0, 2.0, 3.0}, "real"), "[3]");
  check_holds(refusal({2}, DType::int64, Initializer::normal(), "real"),
              "gives float64[2], expected int64[2]");
  CHECK(main.parameters().empty());

  create_parameter("w", {100}, float64, Initializer::normal(), "positive");
  check_refused([&] { train(0); }, "parameter 'w': the initial value[");
}

}  // namespace
}  // namespace variate::test
