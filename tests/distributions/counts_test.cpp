// The families of counts, at the parameters where plain formulas fail. Long decimals come from mpmath.

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/negative_binomial.hpp>
#include <boost/math/distributions/poisson.hpp>

#include "tests/distributions/walk.h"

namespace variate::test {
namespace {

Expr singles(const Numbers& values) { return numbers(values).to(DType::float32); }

/// -Σ p log p over the counts from `low` to `high`.
template <class Reference>
double summed_entropy(const Reference& d, int low, int high) {
  double total = 0;
  for (int k = low; k <= high; ++k) {
    const double p = pdf(d, k);
    if (p > 0) total -= p * std::log(p);
  }
  return total;
}

Expr summed_kl(const Distribution& p, const Distribution& q) {
  const Expr k = arange(0, 2000, 1, DType::float64);
  return sum(where(p.prob(k) > 0, p.prob(k) * (p.log_prob(k) - q.log_prob(k)), 0));
}

}  // namespace

TEST_CASE("masses keep their digits at huge counts") {
  CHECK(holds(Poisson(7e12).log_prob(numbers({7e12, 7.000003e12})), {2},
              {-15.707404165696616, -16.35026143100271}, 1e-12));
  CHECK(holds(Binomial(6e6, singles({5e-4})).log_prob(singles({2900, 3000})), {2},
              {-6.591297189965239, -4.921900032296963}, 1e-5));
  CHECK(holds(NegativeBinomial(2e14, {"logits", -30.0}).log_prob(numbers({0, 17, 40})), {3},
              {-18.715245937679473, -2.42156518571533, -11.862346353373317}, 1e-13));
  CHECK(holds(Poisson(7e12).log_prob_between(7e12 - 1, 7e12), {}, {-15.707404165696616}, 1e-13));
}

TEST_CASE("rare outcomes score their true logarithm, and impossible ones -inf") {
  CHECK(holds(Bernoulli(numbers({0, 1, 1e-30, 1e-30})).log_prob(numbers({1, 0, 1, 0})), {4},
              {-inf, -inf, std::log(1e-30), -1e-30}));
  CHECK(holds(Binomial(5, 1e-30).log_prob(0), {}, {-5e-30}));
  CHECK(holds(NegativeBinomial(5, 1e-30).log_prob(0), {}, {-5e-30}));
  CHECK(holds(Binomial(0, 0.5).log_prob(numbers({0, 1})), {2}, {0, -inf}));
  CHECK(holds(NegativeBinomial(0, 0.5).log_prob(numbers({0, 1})), {2}, {0, -inf}));
}

TEST_CASE("a range with one open end is checked to the last digit") {
  for (const DType dtype : {DType::float32, DType::float64}) {
    const bool is_single = dtype == DType::float32;
    const double step = is_single ? 0x1p-23 : 0x1p-52, least = is_single ? 0x1p-149 : 0x1p-1074;
    const auto accepts = [&](double p, const auto& law) {
      return error_of([&] { law(Tensor(p).to(dtype)).mean().eval(); }) == "no error";
    };
    const auto geometric = [](const Expr& p) { return Geometric(p); };
    const auto negative_binomial = [](const Expr& p) { return NegativeBinomial(3, p); };
    for (const double p : {-least, 0.0, least, 1 - step / 2, 1.0, 1 + step, nan}) {
      CAPTURE(p);
      CHECK(accepts(p, geometric) == (0 < p && p <= 1));
      CHECK(accepts(p, negative_binomial) == (0 <= p && p < 1));
    }
  }
}

TEST_CASE("logits stay exact where the probability underflows") {
  const Expr t = singles({-200});
  CHECK(holds(Bernoulli({"logits", t}).log_survival_function(0), {1}, {-200}));
  CHECK(holds(Geometric({"logits", t}).log_cdf(3), {1}, {std::log(4) - 200}, 1e-6));
  CHECK(holds(Geometric({"logits", t}).entropy(), {1}, {201}));
  CHECK(holds(Binomial(3, {"logits", t}).log_survival_function(1), {1}, {std::log(3) - 400}, 1e-6));
  CHECK(holds(Binomial(3, {"logits", -t}).log_cdf(1), {1}, {std::log(3) - 400}, 1e-6));
  CHECK(holds(NegativeBinomial(2, {"logits", -t}).log_cdf(1), {1}, {std::log(3) - 400}, 1e-6));

  const Expr a = singles({45, -130, 1}), b = singles({0.5, 2, -120});
  const Expr kl = kl_divergence(Bernoulli({"logits", a}), Bernoulli({"logits", b}));
  CHECK(holds(kl, {3}, {0.4740769841801067, 2.1269280110429727, 87.14482632671236}, 1e-6));
  CHECK(close_to(slope(kl, a), singles({0, 0, 23.790043922219304}), 1e-6));
  CHECK(
      close_to(slope(kl, b), singles({-0.37754066879814546, 0.8807970779778824, -0.7310585786300049}), 1e-6));
}

TEST_CASE("two derivatives are right at logits of 0") {
  const Expr t = numbers({0, 0}), k = numbers({0, 1});
  const auto check = [&](const Distribution& d, const Numbers& first, const Numbers& second) {
    const Expr rise = slope(d.log_prob(k), t);
    CHECK(holds(rise, {2}, first));
    CHECK(holds(slope(rise, t), {2}, second));
  };
  check(Bernoulli({"logits", t}), {-0.5, 0.5}, {-0.25, -0.25});
  check(Geometric({"logits", t}), {0.5, 0}, {-0.25, -0.5});
  check(Binomial(9, {"logits", t}), {-4.5, -3.5}, {-2.25, -2.25});
  check(NegativeBinomial(3, {"logits", t}), {-1.5, -1}, {-0.75, -1});
}

TEST_CASE("slopes are one-sided at a probability or a rate of 0") {
  const Expr zero = numbers({0, 0, 0}), k = numbers({0, 1, 2});
  // The mass leaves the count 0 for the count 1, at this speed.
  const auto check = [&](const Distribution& d, double speed) {
    INFO(std::string(d.name()));
    CHECK(holds(d.prob(k), {3}, {1, 0, 0}));
    CHECK(holds(slope(d.prob(k), zero), {3}, {-speed, speed, 0}));
    CHECK(holds(slope(d.cdf(k), zero), {3}, {-speed, 0, 0}));
    CHECK(holds(slope(d.log_cdf(k), zero), {3}, {-speed, 0, 0}));
    CHECK(holds(slope(d.survival_function(k), zero), {3}, {speed, 0, 0}));
    CHECK(holds(d.entropy(), {3}, {0, 0, 0}));
    CHECK(holds(slope(d.entropy(), zero), {3}, {inf, inf, inf}));
    CHECK(holds(max(d.sample({1000}, 1)), {}, {0}));
  };
  check(Bernoulli(zero), 1);
  check(Geometric(1 - zero), 1);
  check(Poisson(zero), 1);
  check(Binomial(4, zero), 4);
  check(NegativeBinomial(2.5, zero), 2.5);
}

TEST_CASE("entropies match the whole sum, at any size") {
  namespace reference = boost::math;
  for (const double rate : {1e-5, 0.5, 20.3, 35.9, 36.1, 143.0, 2000.0}) {
    CHECK(holds(Poisson(rate).entropy(), {}, {summed_entropy(reference::poisson(rate), 0, 3000)}, 1e-11));
  }
  for (const double p : {0.002, 0.02, 0.5, 0.99}) {
    CHECK(holds(Binomial(2000, p).entropy(), {}, {summed_entropy(reference::binomial(2000, p), 0, 2000)},
                1e-12));
  }
  for (const auto& [r, p] : {std::pair{0.01, 0.98}, {3.0, 0.98}, {100.0, 0.1}, {5000.0, 0.25}}) {
    CHECK(holds(NegativeBinomial(r, p).entropy(), {},
                {summed_entropy(reference::negative_binomial(r, 1 - p), 0, 3000)}, 1e-12));
  }
  for (const double variance : {9e7, 2e8, 1e15}) {
    const double normal = std::log(2 * pi * std::exp(1) * variance) / 2;
    CHECK(holds(Poisson(variance).entropy(), {}, {normal - 1 / (12 * variance)}));
    CHECK(holds(Binomial(4 * variance, 0.5).entropy(), {}, {normal}));
  }
  CHECK(holds(NegativeBinomial(1, {"logits", 40.0}).entropy(), {}, {41}));
}

TEST_CASE("divergences between counts match the whole sum") {
  const std::vector<std::pair<Distribution, Distribution>> pairs{
      {Bernoulli(0.3), Bernoulli(0.8)},
      {Bernoulli(0.3), Bernoulli(0.0)},
      {Bernoulli(0.0), Bernoulli(0.0)},
      {Bernoulli(0.3), Poisson(2.0)},
      {Bernoulli(0.3), Poisson(0.0)},
      {Geometric(0.3), Geometric(0.8)},
      {Geometric(1.0), Geometric(0.8)},
      {Geometric(0.3), Geometric(1.0)},
      {Poisson(3.0), Poisson(0.5)},
      {Poisson(0.0), Poisson(0.5)},
      {Poisson(3.0), Bernoulli(0.5)},
      {Poisson(0.0), Bernoulli(0.5)},
      {Poisson(3.0), Binomial(9, 0.5)},
      {Poisson(0.0), Binomial(9, 0.5)},
      {Binomial(9, 0.3), Binomial(9, 0.8)},
      {Binomial(900, 0.3), Binomial(1000, 0.2)},
      {Binomial(9, 0.3), Binomial(8, 0.8)},
      {Binomial(9, 0.0), Binomial(8, 0.8)},
      {NegativeBinomial(2.5, 0.9), NegativeBinomial(4, 0.5)}};
  for (const auto& pair : pairs) {
    INFO("pair ", &pair - pairs.data());
    CHECK(close_to(kl_divergence(pair.first, pair.second), summed_kl(pair.first, pair.second), 1e-12));
  }
  // Close together, KL is gap² / (2 p q).
  CHECK(holds(kl_divergence(Bernoulli(0.5), Bernoulli(0.5 + 0x1p-30)), {}, {0x1p-59}, 1e-6));
}

TEST_CASE("draws are right at extreme parameters") {
  const Expr z = (Poisson(6e15).sample({20'000}, 1) - 6e15) / std::sqrt(6e15);
  CHECK(averages(z, 0));
  CHECK(averages(square(z), 1));
  // The chance of success rounds to 1, and yet there are failures.
  CHECK(averages(9e15 - Binomial(9e15, {"logits", 38.0}).sample({20'000}, 1), 9e15 * std::exp(-38)));
  CHECK(averages(Geometric(singles({1e-20})).sample({20'000}, 1), 1e20));
}

}  // namespace variate::test
