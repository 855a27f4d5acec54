// What is right without asking: checks, the ends of the support, far tails, and fresh noise.

#include <numbers>

#include "tests/distributions/walk.h"

namespace variate::test {
namespace {

bool same(const Tensor& a, const Tensor& b) { return a.to_vector<double>() == b.to_vector<double>(); }

}  // namespace

TEST_CASE("a bad parameter is an error that names the family, the parameter, the index and the value") {
  const Expr loc = Numbers{0}, scale = Numbers{1, -0.5, -2};
  CHECK(error_of([&] { Laplace(loc, scale).mean().eval(); }) ==
        "Laplace: scale[1] is -0.5, expected positive");
  CHECK(error_of([&] { LogNormal(loc, scale).cdf(1).eval(); }) ==
        "LogNormal: scale[1] is -0.5, expected positive");
  CHECK(error_of([&] { slope(Normal(loc, scale).mean(), loc).eval(); }) ==
        "Normal: scale[1] is -0.5, expected positive");
  CHECK(error_of([] { Normal(nan, 1).entropy().eval(); }) == "Normal: loc is nan, expected finite");
  CHECK(error_of([] { Uniform(1, 1).sample().eval(); }) == "Uniform: high is 1, expected above low");
  CHECK(error_of([] { AffineTransform(1, 0).forward(1).eval(); }) ==
        "AffineTransform: scale is 0, expected not 0");
}

TEST_CASE("with validate_args off, a bad parameter gives NaN there") {
  const Expr scale = Numbers{1, -2};
  const LogNormal d(0, scale, {"validate_args", false});
  CHECK(holds(d.mode(), {2}, {std::exp(-1.0), nan}));
  CHECK(holds(d.cdf(-1), {2}, {0, nan}));
  CHECK(holds(slope(d.log_prob(1), scale), {2}, {-1, nan}));
  CHECK(holds(isnan(d.sample()), {2}, {0, 1}));
  CHECK(holds(kl_divergence(LogNormal(0, 1), d), {2}, {0, nan}));
}

TEST_CASE("supports include their finite ends, with one-sided gradients") {
  const Expr x = Numbers{1, 5, 6};
  CHECK(holds(Uniform(1, 5).prob(x), {3}, {0.25, 0.25, 0}));
  CHECK(holds(slope(Uniform(1, 5).cdf(x), x), {3}, {0.25, 0.25, 0}));
  CHECK(holds(slope(Truncated(Uniform(0, 9), 1, 5).cdf(x), x), {3}, {0.25, 0.25, 0}));
  CHECK(holds(LogNormal(0, 1).log_prob(Numbers{-2, 0, inf, nan}), {4}, {-inf, -inf, -inf, nan}));
  const Expr loc = Numbers{0};
  CHECK(holds(slope(LogNormal(loc, 1).log_prob(Numbers{-2, 0, std::numbers::e}), loc), {1}, {1}));
}

TEST_CASE("far tails keep their digits") {
  CHECK(
      holds(Normal(0, 1).log_cdf(Numbers{-70, 7}), {2}, {-2455.167637752868, -1.279812543886654e-12}, 1e-13));
  CHECK(holds(Laplace(0, 1).cdf(-40), {}, {std::exp(-40.0) / 2}));
  CHECK(holds(Laplace(0, 1).log_survival_function(-40), {}, {-std::exp(-40.0) / 2}));
  CHECK(holds(Cauchy(0, 2).cdf(-1e12), {}, {2e-12 / std::numbers::pi}));
  CHECK(holds(Cauchy(0, 2).quantile(Numbers{1e-22, 0.5}), {2}, {-2e22 / std::numbers::pi, 0}));
  CHECK(holds(Cauchy(0, 1).log_prob(1e200), {}, {-400 * std::numbers::ln10 - std::log(std::numbers::pi)}));
  CHECK(holds(Normal(0, 1).quantile_at(Level::of(std::erfc(20 / std::numbers::sqrt2) / 2).flipped()), {},
              {20}));
}

TEST_CASE("log_prob_between is right where the cdfs round to one number") {
  const Laplace d(0, 1);
  CHECK(holds(d.log_prob_between(Numbers{900, -901}, Numbers{901, -900}), {2},
              Numbers(2, -900 + std::log(-std::expm1(-1.0) / 2))));
  CHECK(holds(Normal(0, 1).log_prob_between(-1e-20, 1e-20), {},
              {std::log(2e-20 / std::sqrt(2 * std::numbers::pi))}));
  CHECK(holds(d.log_prob_between(Numbers{-inf, 3, 2, 2, nan}, Numbers{0, inf, 2, 1, 1}), {5},
              {-std::numbers::ln2, -3 - std::numbers::ln2, -inf, -inf, nan}));
  CHECK(holds(Uniform(0, 1).log_prob_between(2, 3), {}, {-inf}));
  CHECK(holds(d.log_prob_between(Numbers{nan, inf, -inf}, inf), {3}, {nan, -inf, 0}));
  const Expr loc = Numbers{0};
  CHECK(holds(slope(Cauchy(loc, 1).log_prob_between(0, inf), loc), {1}, {2 / std::numbers::pi}));
}

TEST_CASE("an undefined moment is NaN, and a KL is infinite where the supports demand it") {
  CHECK(holds(Cauchy(Numbers{0, 1}, 1).mean(), {2}, {nan, nan}));
  CHECK(holds(kl_divergence(Uniform(0, 1), Uniform(Numbers{-1, 0.5}, 1)), {2}, {std::numbers::ln2, inf}));
}

TEST_CASE("gradients can be differentiated again") {
  const Expr loc = Numbers{0.3};
  CHECK(holds(slope(slope(LogNormal(loc, 0.1).log_prob(0.8), loc), loc), {1}, {-100}));
  CHECK(holds(slope(slope(Cauchy(loc, 1).log_prob(0.3), loc), loc), {1}, {-2}));
  CHECK(holds(slope(slope(kl_divergence(Laplace(loc, 1), Laplace(0.3, 1)), loc), loc), {1}, {1}));
}

TEST_CASE("only rsample carries a gradient") {
  const Expr loc = Numbers{0, 1};
  CHECK(holds(slope(Normal(loc, 1).sample({3}), loc), {2}, {0, 0}));
  CHECK(holds(slope(Normal(loc, 1).rsample({3}), loc), {2}, {3, 3}));
}

TEST_CASE("no two draws share noise, and a seed repeats a sequence of runs") {
  const auto two_runs = [] {
    Program program;
    const ProgramGuard guard(program);
    const Normal d(0, 1, {"seed", 11});
    const Exprs draws{d.sample({4}), d.sample({4}), d.sample({4}, {}, {{"scale", 1}}),
                      Normal(0, 1).sample({4}, 12)};
    Executor executor;
    std::vector<Tensor> all = executor.run(program, {}, draws);
    for (const Tensor& later : executor.run(program, {}, draws)) all.push_back(later);
    return all;
  };
  const std::vector<Tensor> first = two_runs(), second = two_runs();
  for (std::size_t i = 0; i < first.size(); ++i) {
    for (std::size_t j = 0; j < second.size(); ++j) CHECK(same(first[i], second[j]) == (i == j));
  }
  const Normal d(0, 1);
  CHECK_FALSE(same(d.sample({4}).eval(), d.sample({4}).eval()));
}

TEST_CASE("a Uniform scores all its own draws, also where they round onto an end") {
  const Uniform d(3000, 3001, {"dtype", DType::float32});
  CHECK(all(isfinite(d.log_prob(d.sample({200'000}, 1)))).eval().item<bool>());
}

}  // namespace variate::test
