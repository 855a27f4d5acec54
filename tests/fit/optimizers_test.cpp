#include <cmath>

#include "tests/fit/static_mode.h"
#include "tests/io/scratch.h"

namespace variate::test {
namespace {

Expr loss_of(const Expr& a, const Expr& b) {
  return sum(literal(Numbers{0.5, 1.5}) * square(a) + a * b) + sin(b);
}

/// Where a and b are after 8 steps from [1, -2] and 0.5, by the textbook's formulas in NumPy.
struct Trajectory {
  const char* optimizer;
  double rate;
  Attrs settings;
  Numbers a;
  double b;
};

std::vector<Trajectory> trajectories() {
  return {
      {"SGD", 0.1, {}, {0.2476303418501859, -0.1920897647094904}, -0.012034351162098889},
      {"SGD",
       0.1,
       {{"weight_decay", 0.5}, {"clip_by_value", 1.0}},
       {0.1163742629886819, -0.65368172515625},
       0.2626811849874081},
      {"SGD", 0.1, {{"clip_by_norm", 1.0}}, {0.7604390374520327, -1.2369338925942344}, 0.4082535739625113},
      {"SGD",
       0.1,
       {{"clip_by_global_norm", 2.0}},
       {0.44545310525148596, -0.531527990661319},
       0.29732499717614264},
      {"Momentum", 0.1, {}, {-0.6136776707407994, 0.37852946379190733}, -1.9682329955864764},
      {"Momentum",
       0.1,
       {{"momentum", 0.5}, {"use_nesterov", true}, {"weight_decay", 0.1}},
       {0.15600849465623057, 0.14800171651804275},
       -0.7430966416542685},
      {"Adam", 0.1, {}, {0.200092107963737, -1.2214120136716822}, 1.2951381753490439},
      {"Adam",
       0.3,
       {{"beta1", 0.5}, {"beta2", 0.6}, {"epsilon", 0.1}, {"amsgrad", true}, {"weight_decay", 0.1}},
       {-1.0566626152534042, -0.5296405756854006},
       2.2061508542452986}};
}

TEST_CASE("each optimizer follows NumPy's trajectory") {
  for (const Trajectory& row : trajectories()) {
    for (const DType dtype : {DType::float32, float64}) {
      INFO(row.optimizer, " to ", row.b);
      StaticMode mode;
      const Expr a = create_parameter("a", {2}, dtype, Numbers{1, -2}),
                 b = create_parameter("b", {}, dtype, 0.5);
      optimizer_named(row.optimizer, row.rate, row.settings)->minimize(loss_of(a, b));
      mode.train(8);
      const double tolerance = dtype == float64 ? 1e-13 : 1e-5;
      CHECK(holds(StaticMode::stored("a"), {2}, row.a, tolerance));
      CHECK(holds(StaticMode::stored("b"), {}, {row.b}, tolerance));
    }
  }
}

TEST_CASE("a step is a pure function, which dynamic mode can use") {
  const Adam adam(0.1);
  std::vector<Optimizer::Trainee> trainees{{"a", Numbers{1, -2}, {}, {}}, {"b", Tensor(0.5), {}, {}}};
  for (Optimizer::Trainee& trainee : trainees) {
    for (const Program::Named& part : adam.initial_state(trainee.value)) trainee.state.push_back(part.value);
  }
  for (int i = 0; i < 8; ++i) {
    const Exprs values{trainees[0].value, trainees[1].value};
    const Exprs slopes = gradients(loss_of(values[0], values[1]), values);
    for (const int k : {0, 1}) trainees[k].gradient = slopes[k];
    trainees = adam.step(trainees);
    for (Optimizer::Trainee& trainee : trainees) trainee.value = trainee.value.eval();
  }
  CHECK(holds(trainees[0].value, {2}, trajectories()[6].a, 1e-13));
}

TEST_CASE_FIXTURE(StaticMode, "only trainable parameters that a gradient reaches are moved") {
  const Expr moved = create_parameter("moved", {}, float64, 1),
             frozen = create_parameter("frozen", {}, float64, 1),
             stopped = create_parameter("stopped", {}, float64, 1),
             count = create_parameter("count", {}, DType::int64, 2),
             unlisted = create_parameter("unlisted", {}, float64, 1);
  create_parameter("unused", {}, float64, 1);
  main.set_trainable("frozen", false);
  const Expr loss = moved * frozen * stop_gradient(stopped) * count * unlisted;
  CHECK(append_backward(loss).size() == 2);
  const ParameterGradients pairs =
      SGD(0.25, {.weight_decay = 1}).minimize(loss, {moved, frozen, stopped, moved});
  REQUIRE(pairs.size() == 1);
  CHECK(main.updates().size() == 1);
  train(1);
  CHECK(holds(stored("moved"), {}, {0.25}));
  check_refused([&] { SGD().minimize(loss, {frozen}); },
                "no gradient of the loss reaches a trainable parameter");
  check_refused([&] { SGD().minimize(loss, {moved * 2}); }, "parameters[0] is not a parameter");
}

TEST_CASE_FIXTURE(StaticMode, "the learning rate may be fed, and a second optimizer adds to the first") {
  const Expr w = create_parameter("w", {}, float64, 1);
  Momentum(data("rate", {1})).minimize(2 * w);
  Momentum(1, {.momentum = 0.5}).minimize(w);
  train(2, {{"rate", std::vector{0.5F}}});
  CHECK(holds(stored("w.velocity"), {}, {3.8}));
  CHECK(holds(stored("w.velocity_2"), {}, {1.5}));
  CHECK(holds(stored("w"), {}, {1 - 0.5 * (2 + 3.8) - (1 + 1.5)}));
}

TEST_CASE_FIXTURE(StaticMode, "a positive parameter is stepped as its logarithm") {
  Adam(0.1).minimize(square(create_parameter("w", {}, float64, 2, "positive") + 1));
  train(8);
  CHECK(holds(stored("w"), {}, {0.9386003304020525}, 1e-13));
}

TEST_CASE_FIXTURE(StaticMode, "shares and a covariance are trained to their closed-form estimates") {
  const Expr shares = create_parameter("shares", {3}, float64, {}, "simplex");
  const Expr covariance = create_parameter("covariance", {2, 2}, float64, {}, "positive_definite");
  const MultivariateNormal normal(Numbers{0, 0}, {"covariance_matrix", covariance});
  Momentum(0.05).minimize(-sum(literal(Numbers{1, 2, 5}) * log(shares)) -
                          mean(normal.log_prob(array({1, 2, -1, 0, 2, 1}, {3, 2}))));
  train(600);
  CHECK(holds(stored("shares"), {3}, {0.125, 0.25, 0.625}, 1e-9));
  CHECK(holds(stored("covariance"), {2, 2}, {2, 4.0 / 3, 4.0 / 3, 5.0 / 3}, 1e-9));
}

TEST_CASE_FIXTURE(StaticMode,
                  "a parameter that is driven to the edge of its set stays inside, and comes back") {
  const Expr p = create_parameter("p", {2}, DType::float32, {}, "open_unit_interval");
  const Expr pull = data("pull", {2});
  SGD(1).minimize(pull * logit(p));
  train(3, {{"pull", std::vector{50.0F, -50.0F}}});
  const std::vector<float> edges = stored("p").to_vector<float>();
  CHECK((edges[0] > 0 && edges[0] < 1e-37 && edges[1] == std::nextafter(1.0F, 0.0F)));
  executor.run(main, {{"pull", std::vector{-2.0F, 2.0F}}});
  CHECK(stored("p").to_vector<float>()[0] > edges[0]);
  CHECK(stored("p").to_vector<float>()[1] < edges[1]);
}

TEST_CASE_FIXTURE(StaticMode,
                  "a step that would leave the set, or start on its edge, fails and changes nothing") {
  Momentum(1).minimize(data("pull", {}, float64) * create_parameter("w", {}, float64, 1, "nonnegative"));
  check_refused([&] { train(1, {{"pull", -1000}}); }, "parameter 'w': the value after the step is inf");
  check_refused([&] { train(1, {{"pull", nan}}); }, "nan, expected 0 or more");
  CHECK(holds(stored("w"), {}, {1}));
  CHECK(holds(stored("w.velocity"), {}, {0}));
  global_scope().set("w", Tensor(0.0));
  check_refused([&] { executor.run(main, {{"pull", 1}}); }, "no step can leave its edge");
}

TEST_CASE_FIXTURE(StaticMode, "an update is one loop with the loss and its gradient") {
  const Expr w = create_parameter("w", {100'000}), loss = sum(square(w - data("x", {100'000})));
  Adam().minimize(loss);
  train(0);
  const Profile profile = executor.profile(main, {{"x", std::vector<float>(100'000)}}, {loss}, 0);
  CHECK(std::ranges::count_if(profile.steps, [](const StepProfile& step) { return !step.rows.empty(); }) ==
        1);
}

TEST_CASE_FIXTURE(StaticMode, "bad settings are refused") {
  const auto refusal = [](const char* name, const Expr& rate, const Attrs& settings) {
    return error_of([&] { optimizer_named(name, rate, settings); });
  };
  CHECK(refusal("SGD", -1, {}) == "the learning rate is -1, expected 0 or more");
  CHECK(refusal("SGD", Numbers{1, 2}, {}) == "the learning rate has shape [2], expected one number");
  CHECK(refusal("Adam", 1, {{"beta2", 1.0}}) == "beta2 is 1, expected 0 or more and below 1");
  check_holds(refusal("SGD", 1, {{"momentum", 0.9}}), "'momentum', expected one of weight_decay");
  check_holds(refusal("SGD", 1, {{"clip_by_norm", 1.0}, {"clip_by_value", 1.0}}), "one way only");
  check_holds(refusal("Lion", 1, {}), "unknown optimizer 'Lion'");
  check_refused([] { SGD().minimize(create_parameter("n", {}, float64, 1, "nonnegative_integer")); },
                "parameter 'n': no transform maps onto the set 'nonnegative_integer'");
  CHECK(main.updates().empty());
}

}  // namespace
}  // namespace variate::test
