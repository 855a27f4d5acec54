#include <cmath>

#include "tests/io/scratch.h"
#include "tests/support/checks.h"

namespace variate::test {
namespace {

constexpr double z95 = 1.959963984540054;

struct Model {
  static Expr parameter(const std::string& name, double start, const char* constraint = "real",
                        const Shape& shape = {}) {
    return create_parameter(name, shape, DType::float64, start, constraint);
  }

  /// The message of a fit that must not converge.
  std::string failure(const Expr& objective) const {
    const Fit found = fit(program, objective);
    CHECK(!found.converged);
    return found.message;
  }

  ScopeGuard scope{Scope()};
  Program program;
  ProgramGuard guard{program};
  Expr sample = array({2, 4, 4, 4, 5, 5, 7, 9}, {8});
};

double number(const Tensor& scalar) { return scalar.item<double>(); }

TEST_CASE_FIXTURE(Model, "a Normal's fit has the textbook's estimates and errors, with no Jacobian term") {
  const Expr loc = parameter("loc", -1e6), scale = parameter("scale", 1e-3, "positive");
  const Fit found = fit(program, Normal(loc, scale).log_prob(sample));
  CHECK(found.converged);
  CHECK(found.message.empty());
  CHECK(found.objective == doctest::Approx(-4 * (std::log(8 * pi) + 1)).epsilon(1e-14));
  CHECK(holds(found["loc"].value, {}, {5}, 1e-10));
  CHECK(holds(found["scale"].value, {}, {2}, 1e-10));
  CHECK(holds(found["loc"].standard_error, {}, {std::sqrt(0.5)}, 1e-8));
  CHECK(holds(found["scale"].standard_error, {}, {0.5}, 1e-8));
  CHECK(holds(found["loc"].high, {}, {5 + z95 * std::sqrt(0.5)}, 1e-10));
  CHECK(holds(found["scale"].low, {}, {2 * std::exp(-z95 / 4)}, 1e-10));
  CHECK(global_scope().names().empty());
}

TEST_CASE_FIXTURE(Model, "a parameter that is not trainable keeps its feed, or its value in the Scope") {
  const Expr loc = parameter("loc", 0), scale = parameter("scale", 1, "positive");
  const Expr each = Normal(loc, scale).log_prob(sample);
  program.set_trainable("loc", false);
  CHECK(holds(fit(program, each)["scale"].value, {}, {std::sqrt(29)}, 1e-10));
  global_scope().set("loc", Tensor(4.0));
  CHECK(holds(fit(program, each)["scale"].value, {}, {std::sqrt(5)}, 1e-10));
  CHECK(holds(fit(program, each, {{"loc", 5}})["scale"].value, {}, {2}, 1e-10));
}

TEST_CASE_FIXTURE(Model, "a simplex has the multinomial's covariance, and intervals within 0 and 1") {
  const Expr shares = parameter("shares", 1.0 / 3, "simplex", {3});
  const Fit found = fit(program, array({1, 3, 6}, {3}) * log(shares), {}, {.level = 0.99});
  CHECK(found.converged);
  CHECK(holds(found["shares"].value, {3}, {0.1, 0.3, 0.6}, 1e-9));
  CHECK(holds(found.covariance, {3, 3}, {.009, -.003, -.006, -.003, .021, -.018, -.006, -.018, .024}, 1e-9));
  const double low = 1 / (1 + 9 * std::exp(2.5758293035489004 / std::sqrt(0.9)));
  CHECK(found["shares"].low.values<double>()[0] == doctest::Approx(low).epsilon(1e-10));
}

TEST_CASE_FIXTURE(Model, "a covariance matrix has the errors that Wishart's law gives") {
  const Expr points = array({1, 2, -1, -2, 3, 0, -3, 0}, {4, 2});
  const Expr loc = parameter("loc", 5, "real", {2});
  const Expr spread =
      create_parameter("spread", {2, 2}, DType::float64, array({1, 0, 0, 1}, {2, 2}), "positive_definite");
  const Fit found = fit(program, MultivariateNormal(loc, spread).log_prob(points));
  CHECK(found.converged);
  CHECK(holds(found["spread"].value, {2, 2}, {5, 1, 1, 2}, 1e-9));
  // The variance of entry (i, j) is (Σii Σjj + Σij²) / n.
  const double cross = std::sqrt(11.0 / 4);
  CHECK(holds(found["spread"].standard_error, {2, 2}, {std::sqrt(12.5), cross, cross, std::sqrt(2)}, 1e-9));
  const double shrink = std::exp(-z95 * std::sqrt(0.5));
  CHECK(holds(found["spread"].low, {2, 2}, {5 * shrink, 1 - z95 * cross, 1 - z95 * cross, 2 * shrink}, 1e-9));
}

TEST_CASE_FIXTURE(Model, "many coefficients equal those of least squares") {
  const Expr design = random_normal({200, 21}, DType::float64, 1).eval();
  const Expr y = random_normal({200, 1}, DType::float64, 2).eval();
  const Expr weights = parameter("weights", 3, "real", {21, 1});
  const Fit found = fit(program, Normal(matmul(design, weights), 1).log_prob(y));
  CHECK(found.converged);
  const Expr gram = matmul(design, design, true);
  const Expr residual = matmul(gram, found["weights"].value) - matmul(design, y, true);
  CHECK(number(max(abs(residual)).eval()) < 1e-10);
  CHECK(number(max(abs(matmul(gram, found.covariance) - diagonal_matrix(full({21}, 1, DType::float64))))
                   .eval()) < 1e-12);
}

TEST_CASE_FIXTURE(Model, "a fit depends neither on the units of a covariate nor on where it starts") {
  const Expr x = data("x", {-1}, DType::float64), hours = data("hours", {-1}, DType::float64);
  const Expr failed = data("failed", {-1}, DType::boolean);
  const Expr intercept = parameter("intercept", 0), slope = parameter("slope", 0);
  const Weibull lifetime(exp(intercept + slope * x), parameter("shape", 1, "positive"));
  const Expr each = where(failed, lifetime.log_prob(hours), lifetime.log_survival_function(hours));
  const Feeds motors =
      load_columns(project_file("examples/motors.csv"), {{"celsius"}, {"hours"}, {"failed", DType::boolean}});
  const auto fit_from = [&](double unit, double offset, double a, double b, double shape) {
    const Tensor covariate = (unit * (offset + Expr(motors[0].value))).eval();
    return fit(program, each,
               {{"x", covariate}, motors[1], motors[2], {"intercept", a}, {"slope", b}, {"shape", shape}});
  };
  const Fit plain = fit_from(1, 0, 15, -0.04, 3);
  for (const double unit : {1e-6, 1.0, 1e4, 1e7}) {
    for (const Numbers& start : std::vector<Numbers>{
             {0, 0, 0, 1}, {0, 1, 1, 1}, {0, -20, 0, 10}, {0, 100, -0.1, 0.01}, {1e5, 0, 0, 1}}) {
      const Fit found = fit_from(unit, start[0], start[1], start[2], start[3]);
      INFO(unit, " ", start[0], " ", start[1], " ", start[2], " ", start[3], ": ", found.message);
      CHECK(found.converged);
      CHECK(holds(found["slope"].value, {}, {number(plain["slope"].value) / unit}, 1e-7));
      CHECK(holds(found["slope"].standard_error, {}, {number(plain["slope"].standard_error) / unit}, 1e-6));
    }
  }
}

TEST_CASE_FIXTURE(Model,
                  "a long table's estimates come from all its rows, whether or not a sample can be fitted") {
  const Tensor rows = arange(0, 100'000, 1, DType::float64).eval();
  const Expr x = data("x", {-1}, DType::float64), loc = parameter("loc", 0);
  CHECK(holds(fit(program, -square(x - loc), {{"x", rows}})["loc"].value, {}, {49'999.5}, 1e-13));
  CHECK(holds(fit(program, -square(x + rows - loc), {{"x", rows}})["loc"].value, {}, {99'999}, 1e-13));
}

TEST_CASE_FIXTURE(Model, "a float32 program is fitted in float64, loops and all") {
  const Expr years = data("years", {-1}), y = data("y", {-1});
  const Expr a = create_parameter("a", {}, DType::float32, 0),
             b = create_parameter("b", {}, DType::float32, 0);
  const Expr quarter = while_loop([](const Exprs& v) { return v[0] > 0.3; },
                                  [](const Exprs& v) { return Exprs{v[0] / 2}; }, {full({}, 1)})[0];
  const Feeds feeds{{"years", std::vector<float>{20000, 20001, 20002}}, {"y", std::vector<float>{1, 2, 6}}};
  const Fit found = fit(program, Normal(a + b * years, quarter).log_prob(y), feeds);
  CHECK(found.converged);
  CHECK(found["a"].value.dtype() == DType::float32);
  CHECK(holds(found["a"].value, {}, {-49999.5}, 1e-7));
  CHECK(holds(found["b"].standard_error, {}, {0.25 / std::sqrt(2)}, 1e-6));
}

TEST_CASE_FIXTURE(Model, "a fit leaves a saddle, and follows a curved valley") {
  const Expr a = parameter("a", 0), b = parameter("b", 0);
  CHECK(fit(program, -square(a * b - 4) - square(a - b)).objective == doctest::Approx(0));
  for (const double size : {1e-12, 1.0, 1e12}) {
    const Fit found =
        fit(program, -size * (100 * square(b - a * a) + square(1 - a)), {{"a", -1.2}, {"b", 1}});
    INFO(size, ": ", found.message);
    CHECK(found.converged);
    CHECK(holds(found["b"].value, {}, {1}, 1e-7));
  }
}

TEST_CASE_FIXTURE(Model, "a fit gets past the edge of a support") {
  const Expr excess = GeneralizedPareto(0, 0.2, -0.2).quantile(arange(0.001, 1, 0.002, DType::float64));
  const GeneralizedPareto law(0, parameter("scale", 1, "positive"), parameter("tail", 0));
  const Fit found = fit(program, law.log_prob(excess.eval()));
  CHECK(found.converged);
  CHECK(std::abs(number(found["tail"].value) + 0.2) < number(found["tail"].standard_error));
}

TEST_CASE_FIXTURE(Model, "a fit starts although a scale of 1 overflows on the data") {
  const Gumbel law(parameter("loc", 0), parameter("scale", 1, "positive"));
  const Fit found = fit(program, law.log_prob(-1000 * sample));
  CHECK(found.converged);
  // From SciPy's gumbel_r.fit.
  CHECK(holds(found["loc"].value, {}, {-6059.33021753}, 1e-9));
  CHECK(holds(found["scale"].value, {}, {2149.92480956}, 1e-9));
}

TEST_CASE_FIXTURE(Model, "a fit shows the row of a failure at time 0") {
  const Weibull law(parameter("scale", 1, "positive"), parameter("shape", 1, "positive"));
  const Expr each = law.log_prob(data("hours", {-1}, DType::float64));
  check_holds(error_of([&] {
                fit(program, each, {{"hours", Numbers{3, 5, 0}}});
              }),
              "from the row at index 2: hours = 0");
}

TEST_CASE_FIXTURE(Model, "a singular Hessian names its parameters, and spares the others' errors") {
  const Expr a = parameter("a", 1), b = parameter("b", 2), scale = parameter("scale", 1, "positive");
  for (const Expr& loc : {a + 1e6 * b, a * b}) {
    const Fit found = fit(program, Normal(loc, scale).log_prob(sample));
    CHECK(!found.converged);
    CHECK(found.message == "the Hessian is singular: the objective does not determine a, b");
    CHECK(std::isnan(number(found["a"].standard_error)));
    CHECK(holds(found["scale"].standard_error, {}, {0.5}, 1e-7));
  }
  CHECK(failure(Normal(a, scale).log_prob(sample)) ==
        "the Hessian is singular: the objective does not determine b");
}

TEST_CASE_FIXTURE(Model, "an objective with no maximum never converges") {
  const Expr a = parameter("a", 0.5), b = parameter("b", 1, "positive"), rest = -square(b - 2);
  const Expr x = array({-2, -1, 1, 2}, {4}), y = array({0, 0, 1, 1}, {4});
  check_holds(failure(a + rest), " a");
  check_holds(failure(log(a) + rest), " a");
  check_holds(failure(square(a) + rest), " a");
  check_holds(failure(-exp(-a) + rest), "levels off in a,");
  check_holds(failure(-square(square(a - 1)) + rest), " a");
  check_holds(failure(sum(Bernoulli({"logits", a * x}).log_prob(y)) + rest), " a");
  check_holds(failure(sum(y * a * x - softplus(a * x)) + rest), " a");
  check_holds(failure(Poisson(b).log_prob(0) - square(a)), "levels off in b,");
  check_holds(failure(Normal(a, b).log_prob(3)), " b");
  check_holds(failure(StudentT(b, a, 10).log_prob(sample)), " b");
  check_holds(failure(rest - relu(a)), " a");
  check_holds(failure(Uniform(0, b).log_prob(0) - square(a)), " b");
  check_holds(failure(sum(Gamma(0.5, b).log_prob(sample - a))), " a");
}

TEST_CASE_FIXTURE(Model, "a Laplace's location is the median, which is a kink") {
  const Laplace law(parameter("loc", 0), parameter("scale", 1, "positive"));
  const Fit found = fit(program, law.log_prob(Numbers{2, 3, 7, 11, 30}));
  CHECK(found.converged);
  CHECK(found.message == "the maximum is at a kink or an edge in loc");
  CHECK(holds(found["loc"].value, {}, {7}));
  CHECK(std::isnan(number(found["loc"].standard_error)));
  CHECK(holds(found["scale"].value, {}, {7.2}, 1e-9));
  CHECK(holds(found["scale"].standard_error, {}, {7.2 / std::sqrt(5)}, 1e-6));

  for (const double unit : {1e-9, 1.0, 1e9}) {
    const Fit even = fit(program, law.log_prob(unit * sample));
    CHECK(even.converged);
    CHECK(std::abs(number(even["loc"].value) / unit - 4.5) < 0.5 + 1e-12);
    CHECK(holds(even["scale"].value, {}, {1.5 * unit}, 1e-9));
  }
}

TEST_CASE_FIXTURE(Model, "the ends of a Uniform are those of its sample") {
  const Fit found = fit(program, Uniform(parameter("low", -3), parameter("high", 20)).log_prob(sample));
  CHECK(found.converged);
  CHECK(holds(found["low"].value, {}, {2}));
  CHECK(holds(found["high"].value, {}, {9}));
}

TEST_CASE_FIXTURE(Model, "a Pareto's scale is the least of its sample") {
  const Pareto law(parameter("scale", 1, "positive"), parameter("alpha", 1, "positive"));
  const Fit found = fit(program, law.log_prob(sample));
  CHECK(found.converged);
  CHECK(holds(found["scale"].value, {}, {2}));
  CHECK(holds(found["alpha"].value, {}, {8 / std::log(2 * 2 * 2 * 2.5 * 2.5 * 3.5 * 4.5)}, 1e-9));
}

TEST_CASE_FIXTURE(Model, "a lasso shrinks its small weights to exactly 0") {
  const Expr weights = parameter("weights", 1, "real", {5});
  const Fit found = fit(program, -square(weights - Numbers{3, 0.5, -0.2, -2, 0.9}) / 2 - abs(weights));
  CHECK(found.converged);
  CHECK(holds(found["weights"].value, {5}, {2, 0, 0, -1, 0}, 1e-9));
}

TEST_CASE_FIXTURE(Model, "a ridge that falls along each coordinate is not taken for a maximum") {
  const Expr a = parameter("a", 0), b = parameter("b", 0);
  check_holds(failure(a - 100 * abs(a - b)), " a");
  check_holds(failure(where(a + b < 1, 2 * a + b, -inf)), " a");
  // A fused lasso starts where its kinks cross, and its maximum is at a = b = 0.05.
  const Expr penalty = abs(a) + abs(b) + abs(a - b);
  for (const double sign : {1, -1})
    check_holds(failure(-(square(a - 0.2 * sign) + square(b - 1.9 * sign)) / 2 - penalty), "still rises");
}

TEST_CASE_FIXTURE(Model, "a maximum at a jump is on its higher side") {
  const Expr x = parameter("x", -3);
  for (const Expr& objective : {where(x <= 1, x - 6, 1 - x), where(x < 0, x, -x - 5)}) {
    const Fit found = fit(program, objective);
    CHECK(found.converged);
    CHECK(std::abs(found.objective) < 1e-12);
  }
}

TEST_CASE_FIXTURE(Model, "a start on a kink that opens upwards is not taken for a maximum") {
  const Expr x = parameter("x", 3);
  const Fit found = fit(program, 0.1 * relu(x - 3) - square(x - 3) / 2);
  CHECK(found.converged);
  CHECK(holds(found["x"].value, {}, {3.1}, 1e-9));
}

TEST_CASE_FIXTURE(Model, "a fit refuses what it cannot start from") {
  CHECK(error_of([&] { fit(program, sample); }) == "the program has no trainable parameters");
  const Expr rate = parameter("rate", 1, "nonnegative");
  const auto error = [&](const Expr& objective, const Feeds& feeds = {}) {
    return error_of([&] { fit(program, objective, feeds); });
  };
  check_holds(error(rate, {{"rate", -1}}), "parameter 'rate': the value is -1, expected 0 or more");
  check_holds(error(rate, {{"rate", 0}}), "parameter 'rate': the value is on the edge of the set");
  check_holds(error(Exponential(rate).log_prob(-sample)), "at the starting values: the value is -inf");
  check_holds(error(Exponential(-rate).log_prob(sample)), "at the starting values: Exponential: rate is -1");
  check_holds(error(rate * data("x", {}, DType::float64)), "feed 'x' is missing");
  parameter("many", 0, "real", {2000});
  CHECK(error(rate) == "the parameters have 2001 elements, and a fit takes at most 2000");
}

}  // namespace
}  // namespace variate::test
