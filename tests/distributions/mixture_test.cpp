#include <numbers>

#include "tests/distributions/walk.h"

namespace variate::test {

TEST_CASE("a mixture weight of 0 keeps its one-sided slope") {
  const Expr w = Numbers{3, 0, 1}, loc = Numbers{-1, 0.5, 2};
  const Expr log_prob = MixtureSameFamily(Categorical({"probs", w}), Normal(loc, 1)).log_prob(0.75);
  CHECK(holds(log_prob, {}, {-2.2039145612550435}));
  CHECK(holds(slope(log_prob, w), {3}, {-0.054572992621959214, 0.6258430830150418, 0.16371897786587764},
              1e-13));
  CHECK(holds(slope(log_prob, loc), {3}, {1.025991788734714, 0, -0.5171487223323471}, 1e-13));
}

TEST_CASE("a masked component drops out, however likely it would be") {
  const Expr loc = Numbers{0, 1000};
  for (const Categorical& weights : {Categorical(Numbers{2, -inf}), Categorical({"probs", Numbers{2, 0}})}) {
    const MixtureSameFamily d(weights, Normal(loc, 1));
    CHECK(close_to(d.log_prob(1000), Normal(0, 1).log_prob(1000), 1e-15));
    CHECK(holds(slope(d.log_prob(1000), loc), {2}, {1000, 0}, 1e-10));
    CHECK((holds(d.mean(), {}, {0}) && holds(d.variance(), {}, {1})));
    CHECK(all(d.sample({1000}, 1) < 10).eval().item<bool>());
  }
}

TEST_CASE("a mixture's tails and quantile are right far out, and across a gap") {
  const MixtureSameFamily d(Categorical({"probs", Numbers{0.25, 0.75}}), Laplace(Numbers{-50, 50}, 1));
  CHECK(holds(d.log_survival_function(2050), {}, {-2000 + std::log(0.375)}));
  CHECK(holds(d.log_cdf(150), {}, {-0.375 * std::exp(-100.0)}, 1e-13));
  CHECK(holds(d.quantile(Numbers{0.125 * std::exp(-500.0), 0.125, 0.625}), {3}, {-550, -50, 50}));

  const MixtureSameFamily apart(Categorical(Numbers{0, 0}), Uniform(Numbers{0, 10}, Numbers{1, 11}));
  CHECK(holds(apart.quantile(Numbers{0, 0.499, 0.501, 1}), {4}, {0, 0.998, 10.002, 11}));
  CHECK(holds(apart.log_prob(5), {}, {-inf}));
}

TEST_CASE("a mixture checks its parts") {
  const Normal two(Numbers{0, 1}, 1);
  CHECK(error_of([&] { MixtureSameFamily(two, two); }) ==
        "MixtureSameFamily: mixture_distribution is Normal, expected Categorical");
  CHECK(error_of([&] {
          MixtureSameFamily(Categorical(Numbers{0, 0, 0}), two);
        }) ==
        "MixtureSameFamily: the components' batch shape is [2], expected it to end in the number of weights, "
        "3");
  CHECK(error_of([&] {
          MixtureSameFamily(Categorical({"probs", Numbers{2, -1}}), two).mean().eval();
        }) == "Categorical: probs[1] is -1, expected 0 or more");
}

}  // namespace variate::test
