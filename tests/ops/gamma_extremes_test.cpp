// The gamma function's relatives at the ends of their domains and at huge parameters.

#include <doctest/doctest.h>

#include <cmath>
#include <limits>

#include "variate/core/autodiff.h"
#include "variate/ops/arithmetic.h"
#include "variate/ops/bessel.h"
#include "variate/ops/builtins.h"
#include "variate/ops/gamma.h"
#include "variate/ops/incomplete.h"

namespace variate {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Expr typed(double x) { return Tensor(x); }
double value(const Expr& x) { return x.eval().item<double>(); }
Expr slope(const Expr& y, const Expr& x) { return gradients(y, {x})[0]; }
doctest::Approx within(double tolerance, double x) { return doctest::Approx(x).epsilon(tolerance).scale(0); }

TEST_CASE("poles and arguments outside the domain") {
  CHECK(value(lgamma(typed(0))) == infinity);
  CHECK(value(lgamma(typed(-3))) == infinity);
  CHECK(value(lgamma(typed(1))) == 0);
  CHECK(value(digamma(typed(0))) == -infinity);
  CHECK(value(deviance(typed(0), 2.5)) == 2.5);
  for (const Expr& invalid :
       {digamma(typed(-2)), polygamma(typed(2), 1.5), lbeta(typed(-1), 2), stirling_remainder(typed(-2)),
        gammainc(typed(2), -1), gammainc(typed(-2), 1), betainc(typed(2), 3, 1.5), gammaincinv(typed(2), 1.5),
        betaincinv(typed(2), 3, -0.5)}) {
    CHECK(std::isnan(value(invalid)));
  }
}

TEST_CASE("tails and quantiles reach the ends of the support") {
  CHECK(value(gammainc(typed(2), 0)) == 0);
  CHECK(value(gammainc(typed(2), infinity)) == 1);
  CHECK(value(log_gammaincc(typed(2), infinity)) == -infinity);
  CHECK(value(betainc(typed(2), 3, 0)) == 0);
  CHECK(value(betainc(typed(2), 3, 1)) == 1);
  CHECK(value(log_betainc(typed(2), 3, 1, infinity)) == -infinity);
  CHECK(value(gammaincinv(typed(2), 0)) == 0);
  CHECK(value(gammaincinv(typed(2), 1)) == infinity);
  CHECK(value(betaincinv(typed(2), 3, 0)) == 0);
  CHECK(value(betaincinv(typed(2), 3, 1)) == 1);
}

TEST_CASE("slopes at the ends of the support are one-sided") {
  const Expr zero = typed(0), one = typed(1), b = typed(3.5);
  const Expr beta = log_beta_density(one, b, zero, 1 - zero);
  CHECK(value(beta) == within(1e-14, std::log(3.5)));
  CHECK(value(slope(beta, zero)) == within(1e-14, -2.5));
  CHECK(value(slope(beta, b)) == within(1e-14, 1 / 3.5));
  CHECK(value(log_poisson_mass(typed(0), zero)) == 0);
  CHECK(value(slope(log_poisson_mass(typed(0), zero), zero)) == -1);
  CHECK(value(log_binomial_mass(typed(0), 20, zero, 1 - zero)) == 0);
  CHECK(value(slope(log_binomial_mass(typed(0), 20, zero, 1 - zero), zero)) == within(1e-14, -20));
  CHECK(value(log_binomial_mass(typed(0), 0, 0.3, 0.7)) == 0);
  CHECK(value(slope(gammainc(one, zero), zero)) == 1);
  CHECK(value(slope(log_gammaincc(one, zero), zero)) == -1);
  CHECK(value(slope(log_gammaincc(b, zero), b)) == 0);
  CHECK(value(slope(log_betainc(b, one, 1 - zero, zero), zero)) == within(1e-14, -3.5));
}

// The expected values are mpmath's, at 80 digits.
TEST_CASE("huge parameters cost no digits") {
  CHECK(value(log_poisson_mass(typed(6e13 + 2e7), 6e13)) == within(1e-14, -20.11495450190966));
  CHECK(value(log_binomial_mass(typed(1e12 + 1e6), 4e12, 0.25, 0.75)) == within(1e-14, -15.257274906794807));
  CHECK(value(gamma_entropy(typed(4e12))) == within(1e-14, 15.92759627172881));
  CHECK(value(beta_entropy(typed(4e12), 9e12)) == within(1e-14, -14.452236591723908));
  CHECK(value(gamma_kl(typed(4e12), 1, 4e12 + 3e6, 1)) == within(1e-14, 1.124999718750246));
  CHECK(value(gamma_kl(typed(4e12), 1, 8e12, 2)) == within(1e-14, 0.15342640972003777));
  CHECK(value(beta_kl(typed(4e12), 9e12, 8e12, 18e12)) == within(1e-14, 0.15342640972003918));
  CHECK(value(lbeta(typed(1e15), 0.5)) == within(1e-14, -16.69702325453064));
  CHECK(value(digamma_difference(typed(1e15), 0.5)) == within(1e-14, 5.000000000000001e-16));
  CHECK(value(log_gammainc(typed(1e15), 1e15 - 1e8)) == within(1e-14, -7.152759960518997));
  CHECK(value(log_gammaincc(typed(1e15), 1e15 + 1e10)) == within(1e-14, -50006.34208043219));
  CHECK(value(log_betainc(typed(1e14), 3e14 + 4e7, 1, 3)) == within(1e-14, -0.1325108218706272));
  CHECK(value(von_mises_variance(typed(1e8))) == within(1e-14, 5.0000000125e-09));
  CHECK(value(von_mises_draw_slope(typed(1e8), 2.5e-4)) == within(1e-14, -1.250000009635417e-12));
}

TEST_CASE("quantiles invert tails far beyond underflow") {
  for (const double a : {1e-9, 0.4, 7.0, 3e4}) {
    for (const double log_level : {-1e-12, -0.5, -690.0, -1e6}) {
      INFO("a = ", a, ", log level = ", log_level);
      if (log_level < -1)
        CHECK(value(log_gammaincc(a, log_gammaincc_inverse(typed(a), log_level))) ==
              within(1e-13, log_level));
      // I_x(a, 1) = x^a
      const double log_x = log_level / a;
      CHECK(value(log_betainc_inverse_logit(typed(a), 1, log_level)) ==
            within(1e-13, log_x - std::log(-std::expm1(log_x))));
    }
  }
}

TEST_CASE("a draw that underflows keeps its slope") {
  // There P = x^a / Γ(a + 1).
  constexpr double a = 0x1p-10, log_x = -5000;
  const double expected = (value(digamma(typed(a + 1))) - log_x) / a;
  CHECK(value(gamma_log_draw_slope(typed(a), log_x)) == within(1e-14, expected));
  CHECK(value(gamma_log_draw_slope(Tensor(float{a}), log_x)) == within(1e-5, expected));
}

TEST_CASE("the float32 slope of a gamma draw follows the float64 one at every shape") {
  std::vector<float> shapes, draws;
  for (int i = -12; i <= 24; ++i) {
    for (int j = -40; j <= 16; ++j) {
      shapes.push_back(std::pow(3.0F, i));
      draws.push_back((shapes.back() + 1) * std::pow(1.4F, j));
    }
  }
  const auto single = gamma_draw_slope(shapes, draws).eval().to_vector<double>();
  const Tensor wide_shapes = Tensor(shapes).to(DType::float64), wide_draws = Tensor(draws).to(DType::float64);
  const auto wide = gamma_draw_slope(wide_shapes, wide_draws).eval().to_vector<double>();
  for (std::size_t i = 0; i < wide.size(); ++i) CHECK(single[i] == within(1e-5, wide[i]));
}

TEST_CASE("a third derivative in a shape is refused by name") {
  const Expr a = typed(2.5);
  const Expr third = slope(slope(slope(log_gammainc(a, 1.5), a), a), a);
  CHECK_THROWS_WITH(value(third), doctest::Contains("log_gamma_tail_daa"));
  CHECK_THROWS_WITH(value(slope(third, a)), doctest::Contains("log_gamma_tail_daa"));
}

TEST_CASE("program files reach the composites by name") {
  const auto call = [](const char* name, const Exprs& args) {
    return value((*op_registry().find(name))(args, {}));
  };
  CHECK(call("gammaincc", {1.0, 3.0}) == within(1e-14, std::exp(-3.0)));
  CHECK(call("gammaincinv", {1.0, 0.25}) == within(1e-14, -std::log(0.75)));
  CHECK(call("betaincinv", {2.0, 1.0, 0.25}) == within(1e-14, 0.5));
}

}  // namespace
}  // namespace variate
