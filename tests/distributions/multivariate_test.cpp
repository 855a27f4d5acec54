#include "tests/distributions/walk.h"

namespace variate::test {
namespace {

Expr spread() { return array({2, 0.5, 0.5, 1}, {2, 2}); }
Expr indefinite() { return array({1, 2, 2, 1}, {2, 2}); }

}  // namespace

// The numbers come from SciPy, PyTorch and mpmath.

TEST_CASE("a covariance, its inverse and its factor give one distribution") {
  const std::vector<CallArgument> forms{{"covariance_matrix", spread()},
                                        {"precision_matrix", array({4, -2, -2, 8}, {2, 2}) / 7},
                                        {"scale_tril", cholesky(spread())}};
  for (const CallArgument& form : forms) {
    const MultivariateNormal normal(Numbers{0, 1}, form);
    CHECK(holds(normal.log_prob(Numbers{1, 2}), {}, {-2.689113531805628}));
    CHECK(holds(normal.entropy(), {}, {3.1176849603770567}));
    CHECK(close_to(normal.covariance(), spread(), 1e-15));
    const Wishart wishart(4.5, form);
    CHECK(holds(wishart.log_prob(array({7, 1, 1, 3}, {2, 2})), {}, {-6.172905595577}));
    CHECK(holds(wishart.entropy(), {}, {7.416686570251635}));
  }
}

TEST_CASE("LKJCholesky and LogisticNormal have their densities") {
  const Expr factor = array({1, 0, 0, 0.6, 0.8, 0, 2.0 / 7, -3.0 / 7, 6.0 / 7}, {3, 3});
  CHECK(holds(LKJCholesky(3, 2.5).log_prob(factor), {}, {-1.6480039198514298}));
  // By default, the one correlation of a 2 by 2 matrix is uniform.
  CHECK(holds(LKJCholesky(2).prob(array({1, 0, 0.6, 0.8}, {2, 2})), {}, {0.5}));
  CHECK(
      holds(LogisticNormal(Numbers{0.5, -1}, 2).log_prob(Numbers{0.2, 0.3, 0.5}), {}, {0.07452499918548572}));
}

TEST_CASE("the matrix families keep their digits where the textbook cancels") {
  const Expr x = 1e10 * spread() + 1e5 * array({7, 1, 1, 3}, {2, 2});
  CHECK(holds(Wishart(1e10, spread()).log_prob(x), {}, {-44.86893650363165}, 1e-11));
  const LowRankMultivariateNormal thin(0, array({1, 2, -1}, {3, 1}), 1e-10);
  CHECK(holds(thin.log_prob(Numbers{3, 6, -3}), {}, {14.873155595779078}, 1e-13));
  // The diagonal is about 1 - r² / 2 for a Normal r of variance 1 / (2 concentration).
  CHECK(holds(LKJCholesky(2, 1e9).variance(), {2, 2}, {0, 0, 0.5e-9, 0.125e-18}, 1e-5));
}

TEST_CASE("a value outside a vector or matrix support has no mass and no slope") {
  CHECK(holds(MultivariateNormal(0, spread()).log_prob(array({inf, inf, -inf, 0, inf, nan}, {3, 2})), {3},
              {-inf, -inf, nan}));
  CHECK(holds(LogisticNormal(Numbers{0, 0}, 1).log_prob(array({0, 0.5, 0.5, 0.2, 0.2, 0.2}, {2, 3})), {2},
              {-inf, -inf}));
  CHECK(holds(LKJCholesky(2).log_prob(array({1, 0, 0.6, -0.8, 1, 0, 1, 1}, {2, 2, 2})), {2}, {-inf, -inf}));
  const Expr scale = spread(), x = stack({indefinite(), array({1, 0, 0.5, 1}, {2, 2}), 0 * scale});
  const Expr score = Wishart(3, scale).log_prob(x);
  CHECK(holds(score, {3}, {-inf, -inf, -inf}));
  CHECK((agree(slope(score, scale), 0, 0) && agree(slope(score, x), 0, 0)));
}

TEST_CASE("a Wishart draw that rounds to a singular matrix still scores finitely") {
  const Wishart d(1.1, spread());
  const Expr x = d.sample({1000}, 1);
  CHECK(any(d.log_prob(x.eval()) == -inf).eval().item<bool>());
  CHECK(averages(-d.log_prob(x), d.entropy()));
}

TEST_CASE("a bad matrix is an error that names its place, or else gives NaN there") {
  const Expr both = stack({spread(), indefinite()});
  for (const std::string name : {"covariance_matrix", "precision_matrix"}) {
    CHECK(error_of([&] {
            MultivariateNormal(0, {name.c_str(), both}).mean().eval();
          }) ==
          "MultivariateNormal: " + name + "[1, 1, 1] is 1, expected a symmetric, positive-definite matrix");
    const MultivariateNormal unchecked(0, {name.c_str(), both}, {"validate_args", false});
    CHECK(holds(unchecked.mean(), {2, 2}, {0, 0, nan, nan}));
    CHECK(holds(0 * unchecked.log_prob(Numbers{1, 2}), {2}, {0, nan}));
  }
  CHECK(error_of([] {
          MultivariateNormal(Numbers{0, 0, 0}, spread());
        }) == "MultivariateNormal: loc has shape [3], but the matrices have 2 rows");
  CHECK(error_of([] { Wishart(1, spread()).mean().eval(); }) ==
        "Wishart: df is 1, expected above the matrices' size less 1");
  CHECK(error_of([] { LKJCholesky(1); }) == "LKJCholesky: dim is 1, expected 2 or more");
}

TEST_CASE("KL between any two Gaussians is the mean log ratio") {
  const auto both_kinds = [](const Expr& loc, const Expr& factor) -> std::vector<Distribution> {
    return {MultivariateNormal(loc, spread()), LowRankMultivariateNormal(loc, factor, Numbers{0.5, 2})};
  };
  for (const Distribution& p : both_kinds(array({0, 1, 2, -1}, {2, 1, 2}), array({1, -2}, {2, 1}))) {
    for (const Distribution& q : both_kinds(array({1, 1, 0, 0, 3, 1}, {3, 2}), indefinite())) {
      const Expr x = p.sample({20'000}, 1);
      CHECK(averages(p.log_prob(x) - q.log_prob(x), kl_divergence(p, q)));
    }
  }
}

TEST_CASE("draws of vectors and matrices follow a batch that the feed sets") {
  Program program;
  const ProgramGuard guard(program);
  const Expr weight = data("weight", {-1}, DType::float64), scale = per_event(weight, 2) * spread();
  const std::vector<Distribution> families{MultivariateNormal(0, scale),
                                           LowRankMultivariateNormal(0, scale, 1), Wishart(3, scale),
                                           LKJCholesky(2, weight), LogisticNormal(per_event(weight, 1), 1)};
  Executor executor;
  for (const Distribution& d : families) {
    const Expr x = d.rsample({4}), score = d.log_prob(x), gradient = slope(score, weight);
    for (const std::int64_t count : {1, 5, 7}) {
      const std::vector<Tensor> out =
          executor.run(program, {{"weight", Numbers(count, 2)}}, {x, score, gradient});
      CHECK(out[0].shape() == Shape{4, count} + d.event_shape());
      CHECK(all(isfinite(Expr(out[1]) + out[2])).eval().item<bool>());
    }
  }
}

}  // namespace variate::test
