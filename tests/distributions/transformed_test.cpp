#include <numbers>

#include "tests/distributions/walk.h"

namespace variate::test {

TEST_CASE("a squashed draw that rounds to 1 gets its true score") {
  for (const bool validate_args : {true, false}) {
    const Expr loc = std::vector{30.0F};
    const Normal base(loc, 2);
    const TransformedDistribution d(base, {TanhTransform(), AffineTransform(1, 3)},
                                    {"validate_args", validate_args});
    for (const Expr& y : {d.rsample({100}, 1), d.sample({100}, 1)}) {
      const Expr x = base.sample({100}, 1);
      CHECK(agree(y, 4, 0));
      // log(1 - tanh(x)²) is log 4 - 2x out here.
      CHECK(close_to(d.log_prob(y), base.log_prob(x) + 2 * x - std::log(12.0), 1e-6));
    }
    CHECK(close_to(slope(mean(d.log_prob(d.rsample({100}, 1))), loc), 2, 1e-5));
  }
}

TEST_CASE("the cancellation holds with dynamic shapes, and between equal transforms") {
  Program program;
  const ProgramGuard guard(program);
  const Expr shift = data("shift", {-1}), x = data("x", {-1});
  const Expr y = AffineTransform(shift, 2).forward(TanhTransform().forward(x));
  const Expr back = ChainTransform({TanhTransform(), AffineTransform(shift, 2)}).inverse(y);
  const Feeds feeds{{"shift", std::vector{1.0F, 2.0F}}, {"x", std::vector{40.0F}}};
  const std::vector<Tensor> out =
      Executor().run(program, feeds, {back, AffineTransform(shift, 4).inverse(y)});
  CHECK((holds(out[0], {2}, {40, 40}) && holds(out[1], {2}, {0.5, 0.5})));
}

TEST_CASE("a cancelled inverse keeps its own derivatives where the draw is held fixed") {
  const Expr scale = Numbers{2};
  const TransformedDistribution d(Normal(0, 1), {AffineTransform(0, scale)});
  const Expr y = d.sample({}, 1), drawn = d.rsample({}, 1);
  CHECK(close_to(slope(d.log_prob(y), scale), (square(y / scale) - 1) / scale, 1e-14));
  CHECK(close_to(slope(d.log_prob(drawn), drawn), -y / square(scale), 1e-14));
  CHECK(close_to(slope(d.log_prob(drawn), scale), -1 / scale, 1e-14));
}

TEST_CASE("a decreasing transform swaps the tails without losing the small one") {
  const TransformedDistribution d(Laplace(0, 1), {ExpTransform(), AffineTransform(1, -2)});
  const double far = 1 - 2 * std::exp(60.0), small = std::exp(-60.0) / 2;
  CHECK(holds(d.cdf(Numbers{far, 1, 2}), {3}, {small, 1, 1}, 1e-13));
  CHECK(holds(d.log_survival_function(Numbers{far, 2}), {2}, {-small, -inf}, 1e-13));
  CHECK(holds(d.quantile(small), {}, {far}, 1e-13));
  CHECK(holds(d.log_prob(2), {}, {-inf}));
}

TEST_CASE("a batch that only a transform has gets noise of its own, and its Jacobian once per coordinate") {
  const Expr shift = Numbers{-3, 4};
  const Expr noise =
      TransformedDistribution(Normal(0, 1), {AffineTransform(shift, 1)}).sample({20'000}, 1) - shift;
  CHECK(averages(prod(noise, -1), 0));

  const Expr loc = Numbers{0.5, -1}, scale = array({0.5, 2, 7}, {3, 1}), x = Numbers{1.25, -0.75};
  const TransformedDistribution d(Independent(Normal(loc, 1), 1), {AffineTransform(0, scale)});
  CHECK(d.sample({4}).eval().shape() == Shape{4, 3, 2});
  CHECK(close_to(d.log_prob(x), sum(Normal(loc * scale, scale).log_prob(x), -1), 1e-14));
}

TEST_CASE("overridden shapes repeat a scalar base") {
  const Expr loc = array({-1, 0, 0, 1}, {2, 2}), scale = Numbers{2, -3}, x = Numbers{0.3, -0.2};
  const TransformedDistribution d(Normal(0, 1), {AffineTransform(loc, scale)}, {"batch_shape", Shape{2}},
                                  {"event_shape", Shape{2}});
  const Independent same(Normal(loc, abs(scale)), 1);
  CHECK((d.batch_shape() == Shape{2} && d.event_shape() == Shape{2}));
  CHECK((close_to(d.log_prob(x), same.log_prob(x), 1e-14) && close_to(d.entropy(), same.entropy(), 1e-14)));
  CHECK(holds(d.covariance(), {2, 2, 2}, {4, 0, 0, 9, 4, 0, 0, 9}));
  CHECK(holds(d.mode(), {2, 2}, {-1, 0, 0, 1}));
  CHECK(error_of([&] {
          TransformedDistribution(Normal(x, 1), {ExpTransform()}, {"batch_shape", Shape{2}});
        }) == "TransformedDistribution: batch_shape is [2], but the base's is [2] and not scalar");
}

TEST_CASE("an inline transform is made of functions") {
  const auto grow = [](const Expr& x) { return exp(x); };
  const auto shrink = [](const Expr& y) { return log(y); };
  const Expr y = Numbers{0.5, 2};
  const TransformedDistribution scalar(Normal(0, 1), {InlineTransform(grow, shrink, {"direction", 1})});
  CHECK(close_to(scalar.log_prob(y), LogNormal(0, 1).log_prob(y), 1e-14));
  CHECK(close_to(scalar.cdf(y), LogNormal(0, 1).cdf(y), 1e-14));

  const InlineTransform of_vectors(grow, shrink, [](const Expr& v) { return -sum(log(v), -1); },
                                   {"event_rank", 1});
  const TransformedDistribution vector(Normal(Numbers{0, 0}, 1), {of_vectors});
  CHECK(close_to(vector.log_prob(y), sum(LogNormal(0, 1).log_prob(y)), 1e-14));
  CHECK(error_of([&] { vector.mean(); }) == "TransformedDistribution: mean is not available");
}

TEST_CASE("KL passes through equal transforms and sums over the event once") {
  const Expr a = array({0, 1, -2, 0.5, 3, 1}, {2, 3});
  const auto through = [](const Normal& base, double scale) {
    return TransformedDistribution(Independent(base, 1), {AffineTransform(1, scale)});
  };
  const Normal p(a, 1), q(2 * a, 2);
  CHECK(close_to(kl_divergence(through(p, 3), through(q, 3)), sum(kl_divergence(p, q), -1), 1e-14));
  CHECK(close_to(kl_divergence(Independent(p, 2), Independent(Independent(q, 1), 1)),
                 sum(kl_divergence(p, q)), 1e-14));
  CHECK(
      error_of([&] { kl_divergence(through(p, 3), through(q, 4)); }) ==
      "KL(TransformedDistribution, TransformedDistribution): no formula is known; add one with register_kl");
  CHECK(error_of([&] { kl_divergence(Independent(p, 1), Independent(q, 2)); }) ==
        "KL(Independent, Independent): the event shapes [3] and [2, 3] differ");
}

}  // namespace variate::test
