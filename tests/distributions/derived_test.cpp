// Quantiles by search, implicit gradients and truncation, against families that have them in closed form.

#include <numbers>

#include "tests/distributions/walk.h"

namespace variate::test {
namespace {

/// A law with everything hidden but its density, its tails and a draw that carries no gradient.
template <class Law>
struct Bare {
  Expr loc, scale;
  static constexpr auto name = "Bare";
  static constexpr auto support = real;
  static constexpr std::array params{Param{"loc", &Bare::loc, real}, Param{"scale", &Bare::scale, positive}};

  Family<Law> whole() const { return Family<Law>(loc, scale); }
  Expr log_prob(const Expr& x) const { return whole().log_prob(x); }
  Expr tail(Method which, const Expr& x) const { return whole().tail(which, x); }
  Expr sample(Noise& noise) const { return whole().sample_with(noise); }
};

/// Failures before the first success.
struct WaitLaw {
  Expr log_miss;
  static constexpr auto name = "Wait";
  static constexpr auto support = nonnegative_integer;
  static constexpr std::array params{Param{"log_miss", &WaitLaw::log_miss, real}};

  Expr log_prob(const Expr& k) const { return k * log_miss + log1mexp(log_miss); }
  Expr log_survival_function(const Expr& k) const { return (k + 1) * log_miss; }
};
using Wait = Family<WaitLaw>;

bool within_share(const Expr& got, const Expr& want, double share) {
  return agree(got, want, share * abs(want));
}

}  // namespace

TEST_CASE_TEMPLATE("a searched quantile is right in both tails, at any scale", Law, NormalLaw, CauchyLaw) {
  for (const DType dtype : {DType::float64, DType::float32}) {
    const bool is_wide = dtype == DType::float64;
    const Expr p =
        Tensor(Numbers{0, is_wide ? 1e-250 : 1e-25, 1e-6, 0.3, 0.9, 1 - 1e-6, 1}, {7, 1}).to(dtype);
    const Expr loc = Tensor(Numbers{0, -3e4, 1e-9}).to(dtype),
               scale = Tensor(Numbers{1, 1e5, 1e-12}).to(dtype);
    const Family<Bare<Law>> bare(loc, scale);
    const Family<Law> whole(loc, scale);
    CHECK(within_share(bare.quantile(p), whole.quantile(p), is_wide ? 2e-13 : 2e-5));
    const Level upper = Level::of(p).flipped();
    CHECK(within_share(bare.quantile_at(upper), whole.quantile_at(upper), is_wide ? 2e-13 : 2e-5));
  }
}

TEST_CASE("searched quantiles and implicit draws have the right first and second derivatives") {
  // The scale is computed from the location, so a path between parameters must not count twice.
  const Expr loc = Numbers{0.4, -1}, scale = exp(loc), p = array({1e-9, 0.3, 0.99}, {3, 1});
  const Family<Bare<NormalLaw>> bare(loc, scale);
  const Normal whole(loc, scale);
  for (const auto& [got, want] :
       {std::pair{bare.quantile(p), whole.quantile(p)}, {bare.rsample({5}, 1), whole.rsample({5}, 1)}}) {
    CHECK(close_to(got, want, 1e-13));
    CHECK(close_to(slope(got, loc), slope(want, loc), 1e-12));
    CHECK(close_to(slope(slope(got, loc), loc), slope(slope(want, loc), loc), 1e-11));
  }
  CHECK(close_to(slope(bare.quantile(p), p), slope(whole.quantile(p), p), 1e-12));
}

TEST_CASE("a searched quantile of counts is the least that reaches the level") {
  const Wait d(Numbers{-0.7, -1e-12});
  const Expr p = array({1e-30, 0.3, 0.999}, {3, 1});
  CHECK(within_share(d.quantile(p), ceil(log1p(-p) / d->log_miss) - 1, 1e-13));
  const Expr k = array({0, 1, 7, 20}, {4, 1});
  CHECK(agree(d.quantile(d.cdf(k)), k, 0));
  CHECK(holds(Wait(-0.7).quantile(Numbers{0, 1, nan}), {3}, {0, inf, nan}));
  CHECK(holds(Wait(-1).quantile_at(Level::of_logs(0, -1000.5)), {}, {1000}));
  CHECK(averages(Wait(-0.7).sample({10'000}, 1), 1 / std::expm1(0.7)));
}

TEST_CASE("a truncation of counts keeps both its ends") {
  const Truncated d(Wait(-std::numbers::ln2), 1000, 1002.5);
  CHECK(holds(d.prob(Numbers{999, 1000, 1001, 1002, 1003}), {5}, {0, 4.0 / 7, 2.0 / 7, 1.0 / 7, 0}, 1e-12));
  CHECK(holds(d.cdf(Numbers{999.5, 1000.5, 1002}), {3}, {0, 4.0 / 7, 1}, 1e-12));
  CHECK(holds(d.quantile(Numbers{0, 0.5, 0.6, 0.9, 1}), {5}, {1000, 1000, 1001, 1002, 1002}));
}

TEST_CASE("a transform moves a mass without spreading it") {
  const TransformedDistribution d(Wait(-std::numbers::ln2), {AffineTransform(1, -2)});
  CHECK(holds(d.prob(Numbers{1, 0, -1}), {3}, {0.5, 0, 0.25}));
  CHECK(holds(d.cdf(Numbers{1, 0, -1}), {3}, {1, 0.5, 0.5}));
}

TEST_CASE("a window far out in a tail has the right density, moments and draws") {
  const Expr loc = Numbers{0.5, 4.25};
  const TruncatedNormal d(loc, 0.02, 2, 3);
  const Expr log_prob = d.log_prob(Numbers{2.0005, 2.999});
  CHECK(holds(log_prob, {2}, {6.354376317798471, 4.921195398537387}, 1e-11));
  CHECK(holds(slope(log_prob, loc), {2}, {0.5835701599479172, -1.700409076702517}, 1e-9));
  CHECK(holds(d.mean(), {2}, {2.000266571936021, 2.999680163630681}));
  const Expr x = d.rsample({20'000}, 1);
  CHECK((averages(x, d.mean()) && averages(square(x - d.mean()), d.variance())));
}

TEST_CASE("plain and far windows side by side each keep their digits") {
  const Expr low = Numbers{-9, 9, 12, -1}, high = Numbers{9, 10, 13, 2};
  CHECK(holds(Normal(0, 1).log_prob_between(low, high), {4},
              {-2.2571768119076813e-19, -43.628216632280822, -75.410676444989301, -0.20016629432446258},
              1e-14));
  const Truncated d(Normal(0, 1), low, high);
  CHECK(close_to(d.cdf(d.quantile(0.3)), 0.3, 1e-12));
  CHECK(close_to(d.log_survival_function(d.quantile(0.3)), std::log(0.7), 1e-12));
}

TEST_CASE("a window may be unbounded, or very narrow") {
  const TruncatedNormal half(0, 1, Numbers{0, -inf}, inf);
  CHECK(agree(half.mean(), Numbers{std::sqrt(2 / std::numbers::pi), 0}, 1e-14));
  CHECK(holds(half.variance(), {2}, {1 - 2 / std::numbers::pi, 1}, 1e-13));
  CHECK(close_to(half.entropy(), Normal(0, 1).entropy() - Expr(Numbers{std::numbers::ln2, 0}), 1e-13));

  const TruncatedNormal sliver(1, 1, 0, 1e-13);
  CHECK(holds(sliver.prob(3e-14), {}, {1e13}, 1e-12));
  CHECK(holds(sliver.cdf(3e-14), {}, {0.3}, 1e-12));
  CHECK(holds(sliver.variance(), {}, {1e-26 / 12}, 1e-12));
}

TEST_CASE("a truncation needs a scalar base and a window with mass in it") {
  CHECK(error_of([] { Truncated(Uniform(0, 1), 2, 3).prob(2).eval(); }) ==
        "Truncated: high is 3, expected above low, with some of the base's mass between them");
  CHECK(error_of([] { TruncatedNormal(0, 1, 2, 1).mean().eval(); }) ==
        "TruncatedNormal: high is 1, expected above low");
  CHECK(error_of([] { Truncated(Independent(Normal(Numbers{0}, 1), 1), 0, 1); }) ==
        "Truncated: the base is Independent, expected a continuous or counting family with a cdf");
}

}  // namespace variate::test
