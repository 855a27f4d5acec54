// Paddle's tests of LogNormal, each in dynamic and in static mode.

#include <numbers>

#include "tests/distributions/walk.h"

namespace variate::test {
namespace {

using Model = std::function<Exprs(const Exprs& inputs)>;

std::vector<Tensor> run_dynamically(const std::vector<Tensor>& inputs, const Model& model) {
  std::vector<Tensor> results;
  for (const Expr& result : model({inputs.begin(), inputs.end()})) results.push_back(result.eval());
  return results;
}

std::vector<Tensor> run_statically(const std::vector<Tensor>& inputs, const Model& model) {
  Program program, startup;
  const ProgramGuard guard(program, startup);
  Exprs declared;
  Feeds feeds;
  for (const Tensor& input : inputs) {
    feeds.emplace_back(fmt::format("input{}", feeds.size()), input);
    declared.push_back(data(feeds.back().name, input.shape(), input.dtype()));
  }
  Executor executor;
  executor.run(startup);
  return executor.run(program, feeds, model(declared));
}

void in_each_mode(const std::function<void(decltype(run_statically)& run, DType dtype)>& test) {
  for (const DType dtype : {DType::float32, DType::float64}) {
    seed(1);
    test(run_dynamically, dtype);
    test(run_statically, dtype);
  }
}

Tensor random_between(const Shape& shape, DType dtype) {
  return (0.2 + 1.8 * random_uniform(shape, dtype)).eval();
}

/// The Kolmogorov-Smirnov distance of the draws from a LogNormal.
double distance(Numbers draws, double loc, double scale) {
  std::sort(draws.begin(), draws.end());
  double largest = 0;
  for (std::size_t i = 0; i < draws.size(); ++i) {
    const double cdf = std::erfc((loc - std::log(draws[i])) / scale / std::numbers::sqrt2) / 2;
    largest = std::max(largest, std::abs(cdf - (i + 0.5) / draws.size()));
  }
  return largest;
}

}  // namespace

TEST_CASE("LogNormal's methods match their formulas and keep the dtype") {
  in_each_mode([](auto& run, DType dtype) {
    for (const Shape& shape : {Shape{2}, Shape{3, 3}}) {
      std::vector<Tensor> in(5);
      for (Tensor& input : in) input = random_between(shape, dtype);
      const std::vector<Tensor> out = run(in, [](const Exprs& x) -> Exprs {
        const LogNormal d(x[0], x[1]), q(x[3], x[4]);
        return {d.mean(),     d.variance(),  d.entropy(),        d.log_prob(x[2]),
                d.prob(x[2]), d.probs(x[2]), d.kl_divergence(q), kl_divergence(d, q)};
      });
      for (std::int64_t i = 0; i < shape.size(); ++i) {
        const auto at = [&](const Tensor& tensor) { return tensor.to_vector<double>()[i]; };
        const double m = at(in[0]), s = at(in[1]), x = at(in[2]), z = (std::log(x) - m) / s;
        const double density = std::exp(-z * z / 2) / (x * s * std::sqrt(2 * std::numbers::pi));
        const double r = s / at(in[4]), t = (m - at(in[3])) / at(in[4]),
                     kl = (r * r + t * t - 1) / 2 - std::log(r);
        const Numbers want{std::exp(m + s * s / 2),
                           (std::exp(s * s) - 1) * std::exp(2 * m + s * s),
                           m + 0.5 + std::log(s * std::sqrt(2 * std::numbers::pi)),
                           std::log(density),
                           density,
                           density,
                           kl,
                           kl};
        for (std::size_t method = 0; method < want.size(); ++method) {
          CHECK((out[method].dtype() == dtype && out[method].shape() == shape));
          CHECK(at(out[method]) ==
                doctest::Approx(want[method]).epsilon(dtype == DType::float32 ? 1e-5 : 1e-13));
        }
      }
    }
  });
}

TEST_CASE("LogNormal's draws have the right shape, moments and cdf") {
  in_each_mode([](auto& run, DType dtype) {
    const Numbers loc{0, 0.25, 0.5, 1}, scale{0.25, 0.5, 0.6, 0.7};
    const std::vector<Tensor> out =
        run({Tensor(loc).to(dtype), Tensor(scale).to(dtype)}, [](const Exprs& x) -> Exprs {
          const LogNormal d(x[0], x[1]);
          return {d.mean(), d.variance(), d.sample({100'000}), d.rsample({100'000})};
        });
    for (const Expr draws : {out[2], out[3]}) {
      CHECK((draws.dtype() == dtype && draws.shape() == Shape{100'000, 4}));
      CHECK(holds(mean(draws, 0), {4}, out[0].to_vector<double>(), 0.02));
      CHECK(holds(var(draws, 0), {4}, out[1].to_vector<double>(), 0.1));
      for (int i = 0; i < 4; ++i)
        CHECK(distance(values_of(slice(draws, {1}, {i}, {i + 1})), loc[i], scale[i]) < 0.008);
    }
  });
}

TEST_CASE("Paddle's example gives its figures") {
  const Normal a(std::vector{0.0F}, std::vector{1.0F}), b(std::vector{0.5F}, std::vector{2.0F});
  CHECK(a.sample({2}).eval().shape() == Shape{2, 1});
  CHECK(holds(a.entropy(), {1}, {1.4189385}, 1e-6));
  CHECK(holds(a.log_prob(0.8), {1}, {-1.2389386}, 1e-6));
  CHECK(holds(a.probs(0.8), {1}, {0.28969154}, 1e-6));
  CHECK(holds(a.kl_divergence(b), {1}, {0.34939718}, 1e-6));
}

TEST_CASE("LogNormal is a Normal through exp") {
  const std::optional<TransformedDistribution> plain = TransformedDistribution::from(LogNormal(0.5, 2));
  REQUIRE(plain.has_value());
  CHECK((*plain)->base.name() == "Normal");
  CHECK((*plain)->transforms.at(0).same_as(ExpTransform()));
  const TransformedDistribution other(Normal(0.5, 2), {ExpTransform()});
  CHECK(holds(kl_divergence(LogNormal(0, 1), other), {}, {0.34939718055994531}));
  CHECK(error_of([] { TransformedDistribution::from(LogNormal(0, -1))->cdf(1).eval(); }) ==
        "Normal: scale is -1, expected positive");
  CHECK_FALSE(Normal::from(other).has_value());
}

}  // namespace variate::test
