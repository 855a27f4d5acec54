// The ways to build and call a distribution, and the errors that they give.

#include "tests/distributions/walk.h"

namespace variate::test {
namespace {

/// A family from outside the library: Exponential, given only its survival function and density.
struct DecayLaw {
  Expr rate, lifetime;
  static constexpr auto name = "Decay";
  static constexpr auto support = nonnegative;
  static constexpr std::array params{Param{"rate", &DecayLaw::rate, positive},
                                     Param{"lifetime", &DecayLaw::lifetime, positive, Need::instead}};
  void prepare() { rate = rate.defined() ? rate : 1 / lifetime; }

  Expr prob(const Expr& x) const { return rate * exp(-rate * x); }
  Expr log_survival_function(const Expr& x) const { return -rate * x; }
  Expr stddev() const { return 1 / rate; }
};
using Decay = Family<DecayLaw>;

const double log_half = -std::log(2.0);

}  // namespace

TEST_CASE("a user's family gets every method that can be derived") {
  const Decay d(2);
  CHECK(holds(d.log_prob(Numbers{-1, 0, 3}), {3}, {-inf, -log_half, -log_half - 6}));
  CHECK(holds(d.cdf(Numbers{-1, 1e-30, inf}), {3}, {0, 2e-30, 1}));
  CHECK(holds(d.log_cdf(Numbers{1e-30, 50}), {2}, {std::log(2e-30), -std::exp(-100.0)}));
  CHECK(holds(d.survival_function(50), {}, {std::exp(-100.0)}));
  CHECK(holds(d.variance(), {}, {0.25}));
  CHECK(holds(d.quantile(Numbers{0, 1e-200, 0.5, 1}), {4}, {0, 5e-201, -log_half / 2, inf}, 1e-12));
  CHECK(averages(d.rsample({10'000}, 1), 0.5));
  CHECK(error_of([&] { d.entropy(); }) == "Decay: entropy is not available");
}

TEST_CASE("a user's family can be called by name, and take part in a KL") {
  const DistributionRegistry builtins = distribution_registry();
  distribution_registry().add<Decay>();
  register_kl<Decay, Decay>(
      [](const Decay& p, const Decay& q) { return q->rate / p->rate - 1 - log(q->rate / p->rate); });
  CHECK(holds(Decay(Numbers{1, 2}).kl_divergence("Decay", {2}), {2}, {1 + log_half, 0}));
  CHECK(error_of([] { kl_divergence(Decay(1), Decay(-2)).eval(); }) ==
        "Decay: rate is -2, expected positive");
  CHECK(error_of([] { kl_divergence(Decay(1), Cauchy(0, 1)); }) ==
        "KL(Decay, Cauchy): no formula is known; add one with register_kl");
  CHECK(error_of([] { Decay(1).kl_divergence("Nromal", {2}); }) ==
        "unknown family 'Nromal'; did you mean 'Normal'?");
  CHECK(error_of([] { distribution_registry().add<Decay>(); }) == "'Decay' is registered already");
  distribution_registry() = builtins;
}

TEST_CASE("parameters can be left unset, given per call, and overridden") {
  const Laplace open({}, 2);
  CHECK(error_of([&] { open.mean(); }) == "Laplace: parameter 'loc' is missing");
  CHECK(holds(open.log_prob(1, {{"loc", 1}}), {}, {2 * log_half}));
  const Laplace d = open.copy({{"loc", 3}});
  CHECK(holds(d.variance({{"scale", Numbers{1, 3}}}), {2}, {2, 18}));
  CHECK(holds(d.variance(), {}, {8}));
  CHECK(d.sample({4}, {}, {{"loc", Numbers{0, 1}}}).shape() == Shape{4, 2});
  CHECK(holds(d.cross_entropy("Laplace", {3, 2}), {}, {1 - 2 * log_half}));

  CHECK(Laplace(std::vector{0.0F}, 2).mean({{"loc", Numbers{1}}}).dtype() == DType::float64);

  CHECK(holds(Decay(2).copy({{"lifetime", 4}}).stddev(), {}, {4}));
  CHECK(error_of([] { Decay().stddev(); }) == "Decay: parameter 'rate' or 'lifetime' is missing");
  CHECK(error_of([] { Decay(2, {"lifetime", 4}); }) == "Decay: got both 'rate' and 'lifetime', expected one");
}

TEST_CASE("a distribution describes itself") {
  const Normal d(array({0, 1}, {2, 1}), {"scale", Numbers{1, 2, 3}}, {"seed", 5});
  CHECK(d.name() == "Normal");
  CHECK((d.dtype() == DType::float64 && d.seed() == 5 && d.validate_args()));
  CHECK((d.batch_shape() == Shape{2, 3} && d.event_shape().empty() && d.is_scalar_event() &&
         !d.is_scalar_batch()));
  CHECK(d.parameters().at(1).name == "scale");
  CHECK(holds(d.parameter("scale").tensor(), {3}, {1, 2, 3}));
  CHECK(Normal::param_shapes({5, 2}) == std::map<std::string, Shape>{{"loc", {5, 2}}, {"scale", {5, 2}}});

  Program program;
  const ProgramGuard guard(program);
  const Independent fed(Normal(data("loc", {-1, -1}), 1), 1);
  CHECK(fed.batch_shape() == Shape{-1});
  const std::vector<Tensor> shapes =
      Executor().run(program, {{"loc", Tensor(std::vector(6, 0.0F), {2, 3})}},
                     {fed.batch_shape_tensor(), fed.event_shape_tensor(), Normal(0, 1).batch_shape_tensor()});
  CHECK((holds(shapes[0], {1}, {2}) && holds(shapes[1], {1}, {3}) && holds(shapes[2], {0}, {})));
}

TEST_CASE("literals take the dtype of what they meet, or the distribution's") {
  CHECK(Normal(0.1, 1).log_prob(std::vector{0.5F}).dtype() == DType::float32);
  CHECK(Normal(0, 1).log_prob(std::vector<std::int64_t>{2}).dtype() == DType::float64);
  CHECK(Normal(std::vector{0.5F}, 1).entropy().dtype() == DType::float32);
  CHECK(Normal(0, 1, {"dtype", DType::float32}).sample().dtype() == DType::float32);
  CHECK((Normal(0, 1).sample() + std::vector{0.5F}).dtype() == DType::float32);
  CHECK(holds(Uniform(0.1, 0.7).cdf(Numbers{0.2}), {1}, {1.0 / 6}));
}

TEST_CASE("bad arguments get an error that names the family and the cause") {
  const Expr single = std::vector{1.0F}, two = Numbers{1, 2}, three = Numbers{1, 2, 3};
  CHECK(error_of([&] { Laplace(single, two); }) ==
        "Laplace: float32 meets float64; convert one of them with cast");
  CHECK(error_of([&] { Laplace(0, two).cdf(single); }) ==
        "Laplace: float32 meets float64; convert one of them with cast");
  CHECK(error_of([&] { Laplace(two, three); }).starts_with("Laplace: scale: "));
  CHECK(error_of([&] { Laplace(two, 1).prob(three); }).starts_with("Laplace: the value and the batch: "));
  CHECK(error_of([] { Laplace(0, 1, 2); }) == "Laplace: got 3 arguments, expected 2 (loc, scale)");
  CHECK(error_of([] {
          Laplace(0, {"width", 1});
        }) == "Laplace: unknown argument 'width', expected one of loc, scale");
  CHECK(error_of([] { Laplace(0, {"loc", 1}); }) == "Laplace: argument 'loc' is given twice");
  CHECK(error_of([] { Laplace(Normal(0, 1), 1); }) == "Laplace: loc: got a distribution, expected a tensor");
  CHECK(error_of([] {
          Laplace(0, 1, {"dtype", DType::int32});
        }) == "Laplace: dtype: got int32, expected float32 or float64");
  CHECK(error_of([] { Laplace(0, 1).sample({-1}); }) ==
        "Laplace: the sample shape is [-1], expected sizes of 0 or more");
  CHECK(error_of([] { Laplace(0, 1).covariance(); }) == "Laplace: covariance is not available");
  CHECK_THROWS_AS(Laplace(0, 1).covariance(), Unavailable);
  CHECK_THROWS_AS(kl_divergence(VonMises(0, 1), Cauchy(0, 1)), Unavailable);
  CHECK(error_of([] { Distribution().mean(); }) == "the Distribution is empty");
  CHECK(error_of([&] { Independent(Normal(two, 1), 1).log_prob(three); }) ==
        "Independent: the value's shape is [3], expected it to end in the event shape [2]");
  CHECK(error_of([&] { Independent(Normal(two, 1), 2); }) ==
        "Independent: reinterpreted_batch_rank is 2, but the base's batch shape is [2]");
}

TEST_CASE("stateless calls need no object") {
  using L = Stateless<LogNormal>;
  const double log_density = -std::pow(std::log(0.8), 2) / 2 - std::log(0.8 * std::sqrt(2 * pi));
  CHECK(holds(L::log_prob(0.8, 0, 1), {}, {log_density}));
  CHECK(holds(L::prob(0.8, 0, {"scale", 1}), {}, {std::exp(log_density)}));
  CHECK((holds(L::cdf(1, 0, 2), {}, {0.5}) && holds(L::log_cdf(1, 0, 2), {}, {log_half})));
  CHECK((holds(L::mean(0, 2), {}, {std::exp(2.0)}) &&
         holds(L::variance(0, 1), {}, {std::expm1(1.0) * std::exp(1.0)})));

  Program program;
  const ProgramGuard guard(program);
  const Expr draw = L::sample(Generator{3, 1}, Numbers{0, 1}, 1);
  Executor executor;
  CHECK(holds(executor.run(program, {}, {draw})[0], {2},
              executor.run(program, {}, {draw})[0].to_vector<double>(), 0));
}

TEST_CASE("a mean and a variance give a member of the family") {
  for (const Distribution& d :
       std::vector<Distribution>{Normal::from_moments(3, 0.5), LogNormal::from_moments(3, 0.5)}) {
    CHECK((holds(d.mean(), {}, {3}) && holds(d.variance(), {}, {0.5})));
  }
  CHECK(holds(Stateless<Normal>::params_mv(3, 4).at(1).value.tensor(), {}, {2}));
  const Expr draws = Stateless<LogNormal>::sample_mv(1, broadcast_to(3, {20'000}), 0.5);
  CHECK((averages(draws, 3) && averages(square(draws - 3), 0.5)));
}

TEST_CASE("validate gives one mask for each argument") {
  const auto masks =
      Stateless<LogNormal>::validate({{"scale", Numbers{1, 0, nan}}, {"value", Numbers{-1, 2}}});
  CHECK(masks.size() == 2);
  CHECK((holds(masks.at("scale"), {3}, {1, 0, 0}) && holds(masks.at("value"), {2}, {0, 1})));
  const auto ends = Uniform(Numbers{0, 2}, 1).validate(0.5);
  CHECK((holds(ends.at("high"), {2}, {1, 0}) && holds(ends.at("value"), {2}, {1, 0})));
}

TEST_CASE("each constraint knows the transform onto it") {
  const Expr x = Numbers{-30, 0, 30};
  for (const char* name : {"real", "positive", "nonnegative", "unit_interval"}) {
    const Constraint& constraint = constraint_named(name);
    CHECK(all(constraint.holds(constraint.onto().forward(x))).eval().item<bool>());
  }
  CHECK(holds(Uniform(2, 6).support().onto().forward(0), {}, {4}));
  CHECK(holds(at_least(2).onto().forward(0), {}, {3}));
  CHECK(error_of([] { nonnegative_integer.onto(); }) ==
        "no transform maps onto the set 'nonnegative_integer'");
  CHECK(error_of([] { constraint_named("postive"); }).starts_with("unknown constraint 'postive'"));
}

}  // namespace variate::test
