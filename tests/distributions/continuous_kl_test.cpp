// KL between continuous scalar families, against quadrature.

#include "tests/distributions/walk.h"

namespace variate::test {
namespace {

struct Member {
  std::string family;
  Numbers params;

  Distribution with(const Exprs& values) const {
    return (*distribution_registry().find(family))({{values.begin(), values.end()}}).distribution();
  }
  std::vector<Tensor> tensors() const { return {params.begin(), params.end()}; }
  Distribution make() const { return with(constants(tensors())); }
};

/// Their tails are light enough for the quadrature, and their supports overlap in every way.
const std::vector<Member> members{
    {"Normal", {0.4, 1.3}},      {"Laplace", {0.9, 0.8}},        {"Gumbel", {-0.3, 1.7}},
    {"Gumbel", {0.6, 2.1}},      {"Logistic", {0.2, 0.7}},       {"StudentT", {12, 0.5, 1.5}},
    {"Uniform", {0.2, 0.7}},     {"Uniform", {-1, 2}},           {"Uniform", {1.5, 4}},
    {"LogNormal", {0.2, 0.4}},   {"Exponential", {1.4}},         {"Exponential", {0.6}},
    {"Gamma", {2.5, 1.8}},       {"Gamma", {0.7, 0.9}},          {"Chi2", {3.5}},
    {"InverseGamma", {11, 4}},   {"InverseGamma", {14, 3}},      {"HalfNormal", {0.8}},
    {"HalfNormal", {1.9}},       {"Weibull", {1.2, 2.5}},        {"Weibull", {0.8, 1.5}},
    {"Pareto", {1.2, 11}},       {"Pareto", {0.15, 11}},         {"GeneralizedPareto", {0.3, 0.2, -0.4}},
    {"FisherSnedecor", {5, 30}}, {"Beta", {2.5, 1.5}},           {"Beta", {0.8, 3}},
    {"Kumaraswamy", {2, 3}},     {"ContinuousBernoulli", {0.2}}, {"ContinuousBernoulli", {0.95}},
};

}  // namespace

TEST_CASE("every KL between continuous families is the integral of the log ratio") {
  // The trapezoid rule in the logit of the level.
  constexpr double step = 1.0 / 512;
  const Expr t = step * arange(-16'000, 16'001, 1, DType::float64),
             weight = (step * sigmoid(t) * sigmoid(-t)).eval();
  for (const Member& first : members) {
    const Distribution p = first.make();
    const Expr x = p.quantile_at(Level::of_logs(log_sigmoid(t), log_sigmoid(-t))).eval();
    for (const Member& second : members) {
      const Distribution q = second.make();
      if (!has_kl_divergence(p, q)) continue;
      INFO(first.family, " against ", second.family);
      CHECK(close_to(kl_divergence(p, q), sum(weight * (p.log_prob(x) - q.log_prob(x))), 2e-7));
    }
  }
}

TEST_CASE("the gradients of those that are finite match finite differences") {
  for (const Member& first : members) {
    for (const Member& second : members) {
      const Distribution p = first.make(), q = second.make();
      if (&first == &second || !has_kl_divergence(p, q) || values_of(kl_divergence(p, q))[0] == inf) continue;
      INFO(first.family, " against ", second.family);
      CHECK(slopes_match(first.tensors(), [&](const Exprs& v) { return kl_divergence(first.with(v), q); }));
      CHECK(slopes_match(second.tensors(), [&](const Exprs& v) { return kl_divergence(p, second.with(v)); }));
    }
  }
}

TEST_CASE("each pair of continuous families that PyTorch has is known") {
  const auto member_of = [](std::string_view family) {
    return std::ranges::find(members, family, &Member::family)->make();
  };
  const auto check = [&](std::string_view p, std::string_view q) {
    CHECK_MESSAGE(has_kl_divergence(member_of(p), member_of(q)), std::string(p), " against ", std::string(q));
  };
  for (const char* p :
       {"Beta", "Chi2", "Exponential", "Gamma", "Gumbel", "Laplace", "Normal", "Pareto", "Uniform"}) {
    for (const char* q :
         {"Beta", "Chi2", "ContinuousBernoulli", "Exponential", "Gamma", "Normal", "Pareto", "Uniform"})
      check(p, q);
  }
  for (const char* p : {"Chi2", "Exponential", "Gamma", "Gumbel", "Normal", "Uniform"}) check(p, "Gumbel");
  for (const char* q : {"ContinuousBernoulli", "Exponential", "Normal", "Pareto", "Uniform"})
    check("ContinuousBernoulli", q);
  for (const char* both : {"HalfNormal", "InverseGamma", "Laplace", "LogNormal", "Weibull"})
    check(both, both);
  check("Normal", "Laplace");
}

TEST_CASE("a KL is infinite when p lacks a moment that q's tail weighs") {
  CHECK(agree(kl_divergence(Pareto(1.0, 1.5), Normal(0.0, 1.0)), inf, 0));
  CHECK(agree(kl_divergence(Pareto(1.0, 0.5), Gamma(0.5, 1.0)), inf, 0));
  CHECK(agree(kl_divergence(HalfCauchy(1.0), Exponential(1.0)), inf, 0));
  CHECK(agree(kl_divergence(Cauchy(0.0, 1.0), Normal(0.0, 1.0)), inf, 0));
}

TEST_CASE("a KL between families keeps its digits at huge shapes") {
  // Against the Normal with its moments, a Gamma's KL tends to skewness² / 12 = 1 / (3 a).
  CHECK(agree(kl_divergence(Gamma(1e10, 1.0), Normal(1e10, 1e5)), 1 / 3e10, 1e-14));
  // As b grows, b times a Beta(a, b) variable tends to Gamma(a, 1), and the KL falls as (a / b)².
  CHECK(agree(kl_divergence(Beta(1e6, 1e15), Gamma(1e6, 1e15 + 1e6)), 0, 1e-13));
}

}  // namespace variate::test
