// The continuous scalar families where plain formulas fail. Long numbers come from mpmath at 80 digits.

#include "tests/distributions/walk.h"

namespace variate::test {
namespace {

bool is(const Expr& got, double want) { return holds(got, {}, {want}, 1e-13); }

Expr slope_at(double point, const std::function<Expr(const Expr&)>& f) {
  const Expr x = number(point);
  return gradients(f(x), {x})[0];
}

Expr single(const Numbers& values) { return numbers(values).to(DType::float32); }

}  // namespace

TEST_CASE("far tails keep their digits") {
  CHECK(is(Gumbel(0.0, 1.0).log_survival_function(1000.0), -1000));
  CHECK(is(Weibull(2.0, 3.0).log_cdf(1e-200), -1383.6304973381073));
  CHECK(is(Weibull(1e-10, 0.01).log_survival_function(1e300), -1258.9254117941673));
  CHECK(is(Pareto(1e-10, 3.0).log_prob(1e300), -2831.081052094008));
  CHECK(is(Pareto(3.0, 2.0).cdf(3 + 0x1p-40), 6.063298011816765e-13));
  CHECK(is(Kumaraswamy(30.0, 2.0).log_cdf(1e-20), -1380.8579086158675));
  CHECK(is(StudentT(3.0, 0.0, 1.0).log_cdf(-1e300), -2072.2288602555964));
  CHECK(is(StudentT(3.0, 0.0, 1.0).log_prob(1e300), -2761.905775865142));
  CHECK(is(HalfNormal(1.0).log_survival_function(1e-20), -7.978845608028654e-21));
  CHECK(is(HalfCauchy(2.0).survival_function(1e300), 1.2732395447351626e-300));
  CHECK(is(InverseGamma(2.0, 1.0).log_cdf(1e-4), -9990.789559633024));
  CHECK(is(FisherSnedecor(2.0, 5.0).log_survival_function(1e300), -1724.6480929158488));
  CHECK(is(ContinuousBernoulli({"logits", 2000.0}).log_cdf(0.25), -1500));
}

TEST_CASE("huge parameters cost no digits") {
  CHECK(is(Gamma(4e12, 1.0).entropy(), 15.92759627172881));
  CHECK(is(Beta(4e12, 9e12).entropy(), -14.452236591723908));
  CHECK(is(kl_divergence(Gamma(4e12, 1.0), Gamma(4.000003e12, 1.0)), 1.124999718750246));
  CHECK(is(StudentT(1e15, 0.0, 1.0).log_prob(2.0), -2.918938533204671));
  CHECK(is(StudentT(1e15, 0.0, 1.0).entropy(), 1.4189385332046738));
  CHECK(is(VonMises(0.0, 1e12).log_prob(1e-6), 12.396572024759518));
  CHECK(is(Weibull(1.0, 1e12).variance(), 1.6449340668439233e-24));
  CHECK(is(Kumaraswamy(1e9, 3.0).variance(), 1.3611111037962963e-18));
  CHECK(is(Kumaraswamy(1e9, 1e-9).variance(), 2.4041137965782796e-27));
  // On both sides of the change from a difference to a quadrature.
  CHECK(holds(Kumaraswamy(Numbers{15, 17}, 1e-12).variance(), {2},
              {9.0122197098818963e-15, 7.1515774037197074e-15}, 3e-13));
  CHECK(holds(Weibull(1.0, Numbers{15, 17}).variance(), {2}, {0.0062368096888504419, 0.0049397034002564054},
              1e-13));
  CHECK(is(Kumaraswamy(2.0, 1e-9).variance(), 2.2741127729681768e-10));
  CHECK(
      is(slope_at(1e12, [](const Expr& b) { return Beta(2.0, b).log_prob(1e-12); }), 9.999999999985001e-13));
}

TEST_CASE("the von Mises variance has its slope at small, moderate and large concentrations") {
  const Expr k = numbers({0.01, 0.2, 3, 11.5, 13});
  CHECK(holds(slope(VonMises(0.0, k).variance(), k), {5},
              {-0.4999812505208208, -0.49258253831526842, -0.073928725588693442, -0.0039716568182200506,
               -0.0030881678800163988},
              3e-13));
}

TEST_CASE("a LogNormal's variance overflows only if it must") {
  CHECK(holds(LogNormal(-1000.0, 30.0).variance(), {}, {1.3838965267367375e-87}, 1e-13));
}

TEST_CASE("formulas pass smoothly through their special points") {
  CHECK(is(GeneralizedPareto(0.0, 1.0, 0.0).log_prob(3.0), -3));
  CHECK(is(GeneralizedPareto(0.0, 1.0, 0.0).quantile(0.75), 1.3862943611198906));
  CHECK(is(slope_at(0, [](const Expr& c) { return GeneralizedPareto(0.0, 1.0, c).log_prob(3.0); }), 1.5));
  CHECK(is(ContinuousBernoulli(0.5).cdf(0.3), 0.3));
  CHECK(is(ContinuousBernoulli(0.5).variance(), 0.08333333333333333));
  CHECK(is(slope_at(0.5, [](const Expr& p) { return ContinuousBernoulli(p).mean(); }), 0.3333333333333333));
  CHECK(is(slope_at(0, [](const Expr& x) { return StudentT(1.0, 0.0, 1.0).cdf(x); }), 0.3183098861837907));
  CHECK(is(slope_at(0.5, [](const Expr& p) { return StudentT(1.0, 0.0, 1.0).quantile(p); }),
           3.141592653589793));
  CHECK(is(VonMises(1.0, 0.0).log_prob(3.0), -1.8378770664093456));
  CHECK(is(VonMises(1.0, 2.0).log_prob(20.0), -0.6844613715189632));
}

TEST_CASE("a finite density at an end of the support has one-sided slopes") {
  struct End {
    Distribution d;
    double x, density, log_slope;
  };
  for (const End& end : std::vector<End>{{Exponential(3.5), 0, 3.5, -3.5},
                                         {Gamma(1.0, 3.5), 0, 3.5, -3.5},
                                         {Chi2(2.0), 0, 0.5, -0.5},
                                         {HalfCauchy(2.0), 0, 1 / pi, 0},
                                         {Weibull(2.0, 1.0), 0, 0.5, -0.5},
                                         {Pareto(2.0, 3.0), 2, 1.5, -2},
                                         {GeneralizedPareto(0.0, 2.0, 0.5), 0, 0.5, -0.75},
                                         {GeneralizedPareto(0.0, 2.0, -1.0), 2, 0.5, 0},
                                         {FisherSnedecor(2.0, 5.0), 0, 1, -1.4},
                                         {Beta(1.0, 3.5), 0, 3.5, -2.5},
                                         {Beta(3.5, 1.0), 1, 3.5, 2.5},
                                         {Kumaraswamy(1.0, 3.5), 0, 3.5, -2.5},
                                         {Kumaraswamy(3.5, 1.0), 1, 3.5, 2.5},
                                         {ContinuousBernoulli(0.5), 0, 1, 0},
                                         {ContinuousBernoulli(0.5), 1, 1, 0}}) {
    INFO(std::string(end.d.name()), " at ", end.x);
    CHECK(is(end.d.prob(end.x), end.density));
    CHECK(is(slope_at(end.x, [&](const Expr& x) { return end.d.log_prob(x); }), end.log_slope));
    CHECK(is(slope_at(end.x, [&](const Expr& x) { return end.d.cdf(x); }), end.density));
    CHECK(is(slope_at(end.x, [&](const Expr& x) { return end.d.survival_function(x); }), -end.density));
  }
  CHECK(is(slope_at(3.5, [](const Expr& b) { return Beta(1.0, b).log_prob(0.0); }), 1 / 3.5));
}

TEST_CASE("a moment that diverges is infinite, and one that is undefined is NaN") {
  const Expr a = numbers({0.5, 1, 2, 4});
  CHECK(holds(StudentT(a, 2.0, 1.0).mean(), {4}, {nan, nan, 2, 2}));
  CHECK(holds(StudentT(a, 2.0, 1.0).variance(), {4}, {nan, nan, inf, 2}));
  CHECK(holds(FisherSnedecor(3.0, 2 * a).mean(), {4}, {inf, inf, 2, 4.0 / 3}));
  CHECK(holds(FisherSnedecor(3.0, 2 * a).variance(), {4}, {inf, inf, inf, 8.0 / 3}));
  CHECK(holds(Pareto(3.0, a).mean(), {4}, {inf, inf, 6, 4}));
  CHECK(holds(Pareto(3.0, a).variance(), {4}, {inf, inf, inf, 2}));
  CHECK(holds(GeneralizedPareto(0.0, 3.0, 1 / a).mean(), {4}, {inf, inf, 6, 4}));
  CHECK(holds(GeneralizedPareto(0.0, 3.0, 1 / a).variance(), {4}, {inf, inf, inf, 32}));
  CHECK(holds(InverseGamma(a, 6.0).mean(), {4}, {inf, inf, 6, 2}));
  CHECK(holds(InverseGamma(a, 6.0).variance(), {4}, {inf, inf, inf, 2}));
}

TEST_CASE("the mode is an end where the density is unbounded, and NaN where there is no single one") {
  const Expr a = numbers({0.5, 0.5, 2, 1, 1}), b = numbers({0.5, 2, 0.5, 1, 3});
  CHECK(holds(Beta(a, b).mode(), {5}, {nan, 0, 1, nan, 0}));
  CHECK(holds(Kumaraswamy(a, b).mode(), {5}, {nan, 0, 1, nan, 0}));
  CHECK(is(GeneralizedPareto(1.0, 4.0, -2.0).mode(), 3));
}

TEST_CASE("float32 draws follow the cdf at tiny shapes, and their gradients are never NaN") {
  const Expr a = single({0.004});
  for (const Distribution& d :
       std::vector<Distribution>{Gamma(a, 1.0), InverseGamma(a, 1.0), Beta(a / 4, a), Kumaraswamy(a, a),
                                 StudentT(a, 0.0, 1.0), FisherSnedecor(a, a), Weibull(1.0, a)}) {
    INFO(std::string(d.name()));
    const Expr x = d.rsample({50'000}, 1), cuts = single({1e-30, 0.1, 0.9, 1e30});
    const Expr p = d.cdf(cuts), standard_error = sqrt(p * d.survival_function(cuts) / 50'000);
    CHECK(agree(mean(cast(x <= cuts, DType::float32), 0), p, 5.5 * standard_error));
    CHECK_FALSE(any(isnan(gradients(where(abs(x) < 1, x, 0), {a})[0])).eval().item<bool>());
  }
}

TEST_CASE("von Mises draws have the circular moments, from a uniform to nearly a point") {
  const VonMises d(single({3, 3, 3, 0}), single({0, 1e-7, 2, 3e7}));
  const Expr turn = cast(d.sample({50'000}, 1), DType::float64) - cast(d.mean(), DType::float64);
  CHECK(averages(sin(turn), 0));
  CHECK(averages(2 * square(sin(turn / 2)) / cast(d.variance(), DType::float64), 1));
}

}  // namespace variate::test
