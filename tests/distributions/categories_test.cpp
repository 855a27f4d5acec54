// The families of classes and of the simplex. Long decimals come from mpmath, SciPy or PyTorch.

#include "tests/distributions/walk.h"
#include "variate/ops/weighted_index.h"

namespace variate::test {

TEST_CASE("a masked class drops out of entropy, KL and their gradients") {
  const Expr a = numbers({0.5, -inf, -1.25, 2}), b = numbers({1, -inf, 0, -0.5});
  const auto check = [&](const Distribution& p, const Distribution& q) {
    const Expr kl = kl_divergence(p, q);
    CHECK(holds(p.entropy(), {}, {0.5977141623241174}));
    CHECK(holds(slope(p.entropy(), a), {4}, {0.2006746075451137, 0, 0.08864381347474862, -0.2893184210198623},
                1e-13));
    CHECK(holds(kl, {}, {1.0860609784594426}));
    CHECK(
        holds(slope(kl, a), {4}, {-0.41629026159547117, 0, -0.09538545562228974, 0.511675717217761}, 1e-13));
    CHECK(
        holds(slope(kl, b), {4}, {0.45171153710431816, 0, 0.20049715729571263, -0.6522086944000308}, 1e-13));
  };
  check(Categorical(a), Categorical(b));
  check(OneHotCategorical({"logits", a}), OneHotCategorical({"logits", b}));
  check(Multinomial(1, {"logits", a}), Multinomial(1, {"logits", b}));
  CHECK(holds(kl_divergence(Categorical(numbers({0, -2000})), Categorical(numbers({0, -inf}))), {}, {inf}));
}

TEST_CASE("a class that is rare, or nearly certain, keeps its digits") {
  const Categorical d(numbers({-2000, 0, -50}));
  const double rare = std::exp(-50);
  CHECK(holds(d.log_prob(std::vector{0, 1, 2}), {3}, {-2000, -rare, -50}));
  CHECK(holds(d.log_cdf(std::vector{0, 1, 2}), {3}, {-2000, -rare, 0}));
  CHECK(holds(d.entropy(), {}, {51 * rare}));
  CHECK(holds(OneHotCategorical({"logits", numbers({0, -50})}).variance(), {2}, {rare, rare}));
  CHECK(holds(Categorical(numbers({0, -50, 0})).log_prob_between(0, 1), {}, {-50 - ln2}));

  const Expr weights = numbers({0, 1, 3});
  CHECK(holds(slope(Categorical({"probs", weights}).prob(0), weights), {3}, {0.25, 0, 0}));
}

TEST_CASE("weighted_index finds each share, and skips weights of 0") {
  Numbers row(200, 0);
  row[3] = row[63] = row[64] = row[150] = 1;
  const Expr shares = numbers({1e-300, 0.25, 0.26, 0.5, 0.51, 0.76, 1});
  const Numbers want{3, 3, 63, 63, 64, 150, 150};
  CHECK(holds(weighted_index(numbers(row), shares), {7}, want));
  CHECK(holds(weighted_index(broadcast_to(numbers(row), {7, 200}), shares), {7}, want));
  const Expr rows = numbers({1, 0, 1, 0, 3, 1}, {2, 1, 3});
  CHECK(holds(weighted_index(rows, numbers({0.4, 0.6, 0.8})), {2, 3}, {0, 2, 2, 1, 1, 2}));
}

TEST_CASE("the rounding of float32 weights' sums does not go to a negligible last class") {
  for (const std::int64_t length : {16, 128}) {
    // In float32 the first two add up to 1 + 2^-23, which is too much by nearly half of that.
    Numbers row(length, 0);
    row[length - 16] = 1, row[length - 8] = 0x1.1p-24, row.back() = 1e-30;
    const Expr weights = cast(numbers(row), DType::float32);
    CHECK(holds(weighted_index(weights, 1 - 1e-9), {}, {static_cast<double>(length - 8)}));
  }
}

TEST_CASE("draws never pick a masked class") {
  const Expr logits = numbers({-inf, 0, -inf, 1, 2, -inf}), is_masked = logits == -inf;
  for (const Distribution& d : std::initializer_list<Distribution>{
           OneHotCategorical({"logits", logits}), Multinomial(1e15, {"logits", logits}),
           RelaxedOneHotCategorical(2.0, {"logits", logits})}) {
    const Expr x = d.sample({2000}, 1).eval();
    CHECK(holds(sum(where(is_masked, x, 0)), {}, {0}));
    CHECK(all(isfinite(d.log_prob(x))).eval().item<bool>());
  }
}

TEST_CASE("a straight-through draw is one-hot, with the gradient of its mean") {
  const Expr logits = numbers({0.5, -1, 2}), prices = numbers({3, 5, 7});
  const OneHotCategorical d({"logits", logits});
  CHECK(close_to(d.rsample({9}, 1), d.sample({9}, 1), 0));
  CHECK(close_to(slope(d.rsample({9}, 1) * prices, logits), 9 * slope(softmax(logits) * prices, logits),
                 1e-14));
}

TEST_CASE("Multinomial has the textbook's mass and entropy, and keeps its digits at huge counts") {
  const Multinomial d(9, numbers({0.2, 0.3, 0.5}));
  CHECK(holds(d.log_prob(numbers({2, 3, 4, 2, 3, 3, 2.5, 2.5, 4}, {3, 3})), {3},
              {std::log(1260 * 0.04 * 0.027 * 0.0625), -inf, -inf}));
  CHECK(holds(d.entropy(), {}, {3.2289027481637125}));
  CHECK(holds(Multinomial(1e12, numbers({1, 1, 2})).log_prob(numbers({2.5e11 + 1e5, 2.5e11 - 1e5, 5e11})), {},
              {-27.7760302309387}, 1e-13));
  CHECK(holds(kl_divergence(d, Multinomial(8, numbers({0.2, 0.3, 0.5}))), {}, {inf}));
}

TEST_CASE("Dirichlet keeps its digits at huge concentrations") {
  const Expr a = numbers({1e10, 1e10, 2e10});
  CHECK(holds(Dirichlet(a).log_prob(numbers({0.25, 0.25, 0.5})), {}, {24.307136176032117}, 1e-13));
  CHECK(holds(Dirichlet(a).entropy(), {}, {-23.307136176100865}, 1e-13));
  CHECK(holds(kl_divergence(Dirichlet(a), Dirichlet(2 * a)), {}, {0.3068528194494297}, 1e-13));
}

TEST_CASE("a Dirichlet with tiny concentrations draws each corner as often as its weight says") {
  const Dirichlet d(numbers({2e-4, 3e-4, 5e-4}).to(DType::float32));
  CHECK(averages(d.sample({20'000}, 1) > 0.5, numbers({0.2, 0.3, 0.5})));
}

TEST_CASE("a draw that rounds onto the edge of the simplex still scores finitely") {
  const Expr weights = numbers({1e-3, 2e-3, 3e-3}).to(DType::float32);
  for (const Distribution& d : std::initializer_list<Distribution>{
           Dirichlet(weights), RelaxedOneHotCategorical(0.005, weights), RelaxedBernoulli(0.005, weights)}) {
    const Expr x = d.rsample({100}, 1), score = d.log_prob(x);
    CHECK(holds(min(x), {}, {0}));
    CHECK(isfinite(sum(score) + sum(slope(score, weights))).eval().item<bool>());
  }
}

TEST_CASE("the relaxed densities, inside the simplex and on its edge") {
  CHECK(holds(RelaxedOneHotCategorical(0.7, numbers({0.2, 0.3, 0.5})).log_prob(numbers({0.1, 0.6, 0.3})), {},
              {0.4446434833777371}, 1e-13));
  // At a temperature of 1 the density is odds / (x + odds (1 - x))².
  const Numbers want{std::log(1.0 / 3), std::log(3 / 6.25), std::log(3)};
  CHECK(holds(RelaxedBernoulli(1.0, 0.75).log_prob(numbers({0, 0.25, 1})), {3}, want));
  const Expr points = numbers({0, 0, 1, 0.25, 0, 0.75, 1, 0, 0}, {3, 3});
  CHECK(holds(RelaxedOneHotCategorical(1.0, numbers({3, 0, 1})).log_prob(points), {3}, want));
  CHECK(holds(RelaxedBernoulli(numbers({0.5, 2}), 0.75).log_prob(0.0), {2}, {inf, -inf}));
}

}  // namespace variate::test
