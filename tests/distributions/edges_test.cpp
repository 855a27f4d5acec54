// The ends of supports and of the scale of probability, and windows so narrow that tails cancel.

#include <cmath>
#include <numbers>

#include "tests/distributions/walk.h"

namespace variate::test {

TEST_CASE("a subnormal scale scores as any other") {
  constexpr double scale = 0x1p-1060;
  const double shift = -1060 * std::log(2.0);
  CHECK(holds(Normal(0, scale).log_prob(0), {}, {-shift - std::log(2 * std::acos(-1.0)) / 2}));
  CHECK(holds(Logistic(0, scale).cdf(scale), {}, {1 / (1 + std::exp(-1.0))}));
  CHECK(holds(Gumbel(0, scale).log_prob(scale), {}, {-shift - 1 - std::exp(-1.0)}));
}

TEST_CASE("a quantile's slope at an end of the support is 1 over the density there") {
  const Expr p = Numbers{0, 1};
  CHECK(holds(slope(Beta(1, 1).quantile(p), p), {2}, {1, 1}, 1e-14));
  CHECK(holds(slope(Gamma(1, 2).quantile(p), p), {2}, {0.5, inf}, 1e-14));
  CHECK(holds(slope(Kumaraswamy(1, 4).quantile(p), p), {2}, {0.25, inf}, 1e-14));
  CHECK(holds(slope(Truncated(Exponential(1), 0, std::numbers::ln2).quantile(p), p), {2}, {0.5, 1}, 1e-14));
}

TEST_CASE("a Categorical's quantile is never a masked class") {
  const Categorical d({"probs", Numbers{0, 1, 0, 1, 0}});
  CHECK(holds(d.quantile(Numbers{0, 0.5, 0.6, 1}), {4}, {1, 1, 3, 3}));
}

TEST_CASE("a log tail of 0 keeps its slope in a weight of 0") {
  const Expr w = Numbers{1, 0};
  const Categorical weights({"probs", w});
  CHECK(holds(slope(weights.log_cdf(0), w), {2}, {0, -1}));
  const MixtureSameFamily d(weights, Uniform(Numbers{0, 2}, Numbers{1, 3}));
  CHECK(holds(slope(d.log_cdf(1.5), w), {2}, {0, -1}));
  CHECK(holds(slope(d.prob(2.5), w), {2}, {0, 1}));
}

TEST_CASE("NegativeBinomial has one-sided slopes at a total_count of 0") {
  // To first order in the count r, the mass at k > 0 is r p^k / k.
  const Expr r = Numbers{0, 0};
  const NegativeBinomial d(r, 0.5);
  const Expr k = Numbers{0, 2};
  const double ln2 = std::numbers::ln2;
  CHECK(holds(slope(d.prob(k), r), {2}, {-ln2, 0.125}, 1e-13));
  CHECK(holds(slope(d.survival_function(k), r), {2}, {ln2, ln2 - 0.625}, 1e-12));
  CHECK(holds(slope(d.cdf(k), r), {2}, {-ln2, 0.625 - ln2}, 1e-12));
}

TEST_CASE("the transform onto a support follows ends that turn out infinite") {
  const Transform onto =
      TruncatedNormal(0, 1, Numbers{1, 1, -inf, -inf}, Numbers{5, inf, 5, inf}).support().onto();
  const double x = std::log(3.0);
  CHECK(holds(onto.forward(x), {4}, {4, 4, 5 - 1.0 / 3, x}, 1e-15));
  CHECK(holds(onto.inverse(Numbers{4, 4, 5 - 1.0 / 3, x}), {4}, {x, x, x, x}, 1e-14));
  CHECK(holds(onto.forward_log_det_jacobian(x), {4}, {std::log(0.75), x, -x, 0}, 1e-14));
  CHECK(holds(GeneralizedPareto(1, 1, Numbers{-0.25, 0.5}).support().onto().forward(0), {2}, {3, 2}));
}

TEST_CASE("a Beta draw that rounds to an end gets its true score") {
  const Expr alpha = std::vector{0.02F};
  const Beta d(alpha, 0.03);
  const Expr x = d.rsample({50000}, 1);
  CHECK(any(x == 1).eval().item<bool>());
  CHECK(averages(-d.log_prob(x), cast(d.entropy(), DType::float64)));
  CHECK(all(isfinite(slope(d.log_prob(x), alpha))).eval().item<bool>());
}

TEST_CASE("draws that underflow or overflow get their true scores") {
  const Expr tiny = std::vector{0.004F};
  const std::vector<Distribution> laws{Gamma(tiny, 3),         Chi2(tiny),           InverseGamma(tiny, 3),
                                       Weibull(3, tiny),       Pareto(3, tiny),      Kumaraswamy(tiny, 2),
                                       Kumaraswamy(2, tiny),   StudentT(tiny, 1, 3), FisherSnedecor(tiny, 3),
                                       FisherSnedecor(3, tiny)};
  for (const Distribution& d : laws) {
    CAPTURE(&d - laws.data());
    const Expr x = d.rsample({50000}, 1), score = d.log_prob(x);
    CHECK(mean(cast(x == 0 || x == 1 || abs(x) == inf, DType::float64)).eval().item<double>() > 0.2);
    CHECK(averages(-score, cast(d.entropy(), DType::float64)));
    CHECK(close_to(slope(mean(-score), tiny) / slope(d.entropy(), tiny), 1, 0.05));
    // The score function has a mean of 0. In float32 its spread here is 1 / tiny.
    CHECK(close_to(tiny * slope(mean(d.log_prob(d.sample({50000}, 2))), tiny), 0, 0.05));
  }
}

TEST_CASE("a transformed count is found again, whatever the inverse rounds to") {
  const Expr k = Numbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  const Poisson counts(3);
  for (const double scale : {0.1, -0.1}) {
    const AffineTransform t(0.3, scale);
    const TransformedDistribution d(counts, {t});
    const Expr y = t.forward(k).eval();
    CHECK(close_to(d.prob(y), counts.prob(k), 1e-15));
    CHECK(close_to(d.cdf(y), scale > 0 ? counts.cdf(k) : counts.survival_function(k - 1), 1e-15));
    CHECK(close_to(d.quantile(d.cdf(y)), y, 0));
    CHECK(all(d.prob(y + 1e-9) == 0).eval().item<bool>());
  }
}

TEST_CASE("a transformed density is right at the ends of the base's support") {
  CHECK(holds(TransformedDistribution(Exponential(2), {PowerTransform(Numbers{1, 2, -1})}).prob(0), {3},
              {2, inf, 0}, 1e-15));
  CHECK(holds(TransformedDistribution(Poisson(2), {PowerTransform(2)}).log_prob(0), {}, {-2}, 1e-15));
  CHECK(holds(TransformedDistribution(Gamma(2, 1), {InvertTransform(ExpTransform())}).log_prob(inf), {},
              {-inf}));
}

TEST_CASE("a truncation's quantile keeps its digits in a sliver of the base") {
  const Expr p = std::vector{1e-6F, 0.1F, 0.5F, 0.9F};
  CHECK(agree(TruncatedNormal(0.3, 1e6, 0, 1).quantile(p), p, 1e-5 * p));
  CHECK(holds(TruncatedNormal(0, 1, 0, inf).quantile(1e-20), {}, {1e-20 * std::sqrt(std::numbers::pi / 2)},
              1e-14));

  const Expr k = Numbers{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  const Truncated counts(Poisson(3), 1, 20);
  CHECK(close_to(counts.quantile(counts.cdf(k)), k, 0));
}

TEST_CASE("a mixture takes weights whose sum overflows") {
  const MixtureSameFamily d(Categorical({"probs", Numbers{1.5e308, 0.5e308}}), Normal(Numbers{0, 4}, 1));
  CHECK(holds(d.mean(), {}, {1}, 1e-15));
}

TEST_CASE("a mixture keeps the mass between its components") {
  const MixtureSameFamily d(Categorical(Numbers{0, 0}), Laplace(Numbers{-100, 100}, 1));
  // There the density is e^-100 cosh(x) / 2.
  CHECK(holds(d.log_prob_between(-1, 1), {}, {std::log(std::sinh(1.0)) - 100}, 1e-14));
  CHECK(holds(Truncated(d, -1, 1).quantile(0.75), {}, {std::asinh(std::sinh(1.0) / 2)}, 1e-10));
}

TEST_CASE("a masked component drops out where its density is infinite") {
  const MixtureSameFamily d(Categorical(Numbers{-inf, 0}), Gamma(Numbers{0.5, 1}, 2));
  CHECK(holds(d.log_prob(0), {}, {std::numbers::ln2}, 1e-14));
}

TEST_CASE("a few counts of a very wide family keep their mass") {
  const Expr low = std::vector{1e7F};
  CHECK(holds(Geometric(1e-8).log_prob_between(low, low + 3), {1}, {std::log(3e-8) - 0.1}, 1e-6));
}

TEST_CASE("KL survives a ratio of scales that underflows or overflows") {
  const Expr p = Numbers{1e-200, 1e200}, q = Numbers{1e200, 1e-200};
  const double log_ratio = 400 * std::numbers::ln10;
  CHECK(holds(Normal(0, p).kl_divergence(Normal(0, q)), {2}, {log_ratio - 0.5, inf}, 1e-14));
  CHECK(holds(Laplace(0, p).kl_divergence(Laplace(0, q)), {2}, {log_ratio - 1, inf}, 1e-14));
  CHECK(holds(Laplace(3e200, p).kl_divergence(Laplace(0, q)), {2}, {log_ratio + 2, inf}, 1e-14));
  CHECK(holds(Gumbel(0, p).kl_divergence(Gumbel(0, q)), {2}, {log_ratio - std::numbers::egamma, inf}, 1e-14));
}

TEST_CASE("a mixture's log_prob keeps its slope in a rate of 0") {
  // At a rate of 0 the masses at 0, 1 and 2 have the slopes -1, 1 and 0.
  const Expr rate = Numbers{0, 1};
  const double e = std::numbers::e;
  for (const char* form : {"probs", "logits"}) {
    const MixtureSameFamily d(Categorical({form, Numbers{1, 1}}), Poisson(rate));
    CHECK(holds(slope(d.log_prob(0), rate), {2}, {-e / (e + 1), -1 / (e + 1)}, 1e-14));
    CHECK(holds(slope(d.log_prob(1) + d.log_prob(2), rate), {2}, {e, 1}, 1e-14));
    CHECK(holds(slope(d.log_prob(1000), rate), {2}, {0, 999}, 1e-13));
  }
}

TEST_CASE("RelaxedBernoulli's density has one-sided slopes at 0 and 1") {
  // With odds a, it is T a (x (1 - x))^(T - 1) / (a (1 - x)^T + x^T)².
  const Expr x = Numbers{0, 1};
  const auto at = [](double temperature) { return RelaxedBernoulli(Numbers{temperature}, 0.8); };
  CHECK(holds(slope(at(1).log_prob(x), x), {2}, {1.5, 6}, 1e-14));
  CHECK(holds(slope(at(2).log_prob(x), x), {2}, {inf, -inf}));
  CHECK(holds(slope(at(0.5).prob(x), x), {2}, {-inf, inf}));
  CHECK(holds(slope(at(1).prob(x), x), {2}, {0.375, 24}, 1e-14));
  CHECK(holds(slope(at(2).prob(x), x), {2}, {0.5, -8}, 1e-14));
  CHECK(holds(slope(at(3).prob(x), x), {2}, {0, 0}));
}

TEST_CASE("NegativeBinomial's entropy rises from a total_count of 0 as -r log r") {
  const Expr r = Numbers{0, 0};
  const Expr entropy = NegativeBinomial(r, Numbers{0.5, 0}).entropy();
  CHECK(holds(entropy, {2}, {0, 0}));
  CHECK(holds(slope(entropy, r), {2}, {inf, 0}));
}

TEST_CASE("with validate_args off, a bad transform makes the KL NaN there") {
  const auto is_nan = [](const Distribution& base, const Transform& t) {
    const TransformedDistribution d(base, {t}, {"validate_args", false});
    return cast(isnan(d.kl_divergence(d)), DType::float64);
  };
  const AffineTransform each(Numbers{0, not_a_number}, 2);
  CHECK(holds(is_nan(Normal(0, 1), each), {2}, {0, 1}));
  CHECK(holds(is_nan(Normal(0, 1), ChainTransform({ExpTransform(), InvertTransform(each)})), {2}, {0, 1}));
  const Independent pair(Normal(Numbers{0, 0}, 1), 1);
  CHECK(holds(is_nan(pair, each), {}, {1}));
  CHECK(holds(is_nan(pair, StackTransform({ExpTransform(), AffineTransform(not_a_number, 2)})), {}, {1}));
}

}  // namespace variate::test
