#pragma once
// The gamma function's relatives, each beside its value from Boost.Math in long double and the ranges to try.

#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/log1p.hpp>
#include <boost/math/special_functions/polygamma.hpp>
#include <cmath>
#include <vector>

#include "variate/ops/arithmetic.h"
#include "variate/ops/bessel.h"
#include "variate/ops/gamma.h"
#include "variate/ops/incomplete.h"

namespace variate::gamma_rows {

namespace bm = boost::math;
using Real = long double;
using Point = std::vector<Real>;

/// Arguments are drawn log-uniformly between two ends of one sign.
struct Range {
  double low, high;
};

struct Row {
  const char* name;
  Expr (*function)(const Exprs&);
  Real (*truth)(const Point&);
  /// The error allowed, in roundings of the result and of the arguments.
  double roundings;
  /// Added to the size of a result whose error is absolute.
  double floor = 0;
  /// False for a function that is itself a derivative in a shape.
  bool twice_differentiable = true;
  std::vector<Range> ranges{};
};

/// The five-point difference in argument i, with a step relative to it.
template <class F>
Real difference(F f, const Point& at, std::size_t i, Real step = 3e-6L) {
  const auto moved = [&](Real steps) {
    Point there = at;
    there[i] *= 1 + steps * step;
    return f(there);
  };
  return (8 * (moved(1) - moved(-1)) - (moved(2) - moved(-2))) / (12 * step * at[i]);
}

inline Real log_of(Real mass, Real rest) { return mass < 0.5 ? std::log(mass) : std::log1p(-rest); }
inline Real log_gamma(Real x) { return std::lgamma(x); }
inline Real log_beta(Real a, Real b) { return std::log(bm::beta(a, b)); }
inline Real divergence(Real a, Real c) { return log_gamma(c) - log_gamma(a) - (c - a) * bm::digamma(a); }
inline Real scaled_bessel(int order, Real x) { return bm::cyl_bessel_i(order, x) * std::exp(-std::abs(x)); }
inline Real mean_cosine(Real k) { return scaled_bessel(1, k) / scaled_bessel(0, k); }

inline Real true_log_betainc(const Point& v) {
  const Real x = v[2] / (v[2] + v[3]), y = v[3] / (v[2] + v[3]);
  return x < y ? log_of(bm::ibeta(v[0], v[1], x), bm::ibetac(v[0], v[1], x))
               : log_of(bm::ibetac(v[1], v[0], y), bm::ibeta(v[1], v[0], y));
}

inline Real true_logit(const Point& v) {
  Real y = 0;
  const Real x = bm::ibeta_inv(v[0], v[1], std::exp(v[2]), &y);
  return std::log(x / y);
}

inline Real true_gamma_slope(const Point& v) {
  const bool upper = v[1] > v[0];
  const auto tail = [&](const Point& w) { return upper ? bm::gamma_q(w[0], w[1]) : bm::gamma_p(w[0], w[1]); };
  const Real log_slope = difference([&](const Point& w) { return std::log(tail(w)); }, v, 0, 1e-4L);
  return (upper ? log_slope : -log_slope) * tail(v) / bm::gamma_p_derivative(v[0], v[1]);
}

inline Real true_von_mises_slope(const Point& v) {
  const Real k = v[0], x = v[1], mean = mean_cosine(k);
  const auto integrand = [&](Real t) {
    return (mean - std::cos(t)) * std::exp(k * (std::cos(t) - std::cos(x)));
  };
  return bm::quadrature::gauss<Real, 30>::integrate(integrand, Real(0), x);
}

inline constexpr Range wide{1e-9, 1e12}, everyday{0.2, 14}, tiny{1e-7, 1e-2}, unit{1e-4, 0.999},
    level{1e-20, 0.999};

/// One row for each choice of ranges.
inline std::vector<Row> rows() {
  std::vector<Row> all;
  const auto add = [&](Row row, const std::vector<std::vector<Range>>& choices) {
    for (const std::vector<Range>& ranges : choices) {
      row.ranges = ranges;
      all.push_back(row);
    }
  };
  using E = const Exprs&;
  using P = const Point&;
  const std::vector<std::vector<Range>> reals{{wide}, {everyday}, {{-3.1, -3.9}}, {{-1e-6, -0.9}}};
  add({"lgamma", [](E v) { return lgamma(v[0]); }, [](P v) { return log_gamma(v[0]); }, 4}, reals);
  add({"digamma", [](E v) { return digamma(v[0]); }, [](P v) { return bm::digamma(v[0]); }, 4}, reals);
  add({"trigamma", [](E v) { return trigamma(v[0]); }, [](P v) { return bm::trigamma(v[0]); }, 4}, reals);
  add({"polygamma", [](E v) { return polygamma(v[0], 3); }, [](P v) { return bm::polygamma(3, v[0]); }, 4},
      {{{1e-5, 1e5}}, {{-3.1, -3.9}}});
  add({"lgamma1p", [](E v) { return lgamma1p(v[0]); }, [](P v) { return std::log1p(bm::tgamma1pm1(v[0])); },
       4},
      {{{1e-20, 100}}, {{-1e-20, -0.9}}});
  add({"log1pmx", [](E v) { return log1pmx(v[0]); }, [](P v) { return bm::log1pmx(v[0]); }, 4},
      {{wide}, {{-1e-9, -0.9}}});
  add({"stirling_remainder", [](E v) { return stirling_remainder(v[0]); },
       [](P v) {
         return std::log(std::tgamma(v[0]) * std::exp(v[0]) / std::pow(v[0], v[0]) *
                         std::sqrt(v[0] / (2 * std::acos(-1.0L))));
       },
       16},
      {{{1e-6, 30}}});
  add({"digamma_minus_log", [](E v) { return digamma_minus_log(v[0]); },
       [](P v) { return bm::digamma(v[0]) - std::log(v[0]); }, 4},
      {{{1e-6, 30}}});
  add({"lbeta", [](E v) { return lbeta(v[0], v[1]); }, [](P v) { return log_beta(v[0], v[1]); }, 8, 1},
      {{everyday, everyday}, {wide, everyday}});
  add({"lgamma_difference", [](E v) { return lgamma_difference(v[0], v[1]); },
       [](P v) { return -std::log(bm::tgamma_delta_ratio(v[0], v[1])); }, 8},
      {{wide, everyday}, {{3, 30}, {-0.1, -2.5}}});
  add({"log_quotient", [](E v) { return log_quotient(v[0], v[1]); },
       [](P v) { return std::log(v[0] / v[1]); }, 4},
      {{wide, wide}, {everyday, everyday}});
  add({"deviance", [](E v) { return deviance(v[0], v[1]); },
       [](P v) { return v[0] * std::log(v[0] / v[1]) + v[1] - v[0]; }, 4},
      {{wide, wide}, {everyday, everyday}});

  add({"log_gamma_density", [](E v) { return log_gamma_density(v[0], v[1]); },
       [](P v) { return (v[0] - 1) * std::log(v[1]) - v[1] - log_gamma(v[0]); }, 16, 1},
      {{everyday, everyday}, {wide, wide}});
  add({"log_gamma_density near the mode", [](E v) { return log_gamma_density(v[0], v[1]); },
       [](P v) { return std::log(bm::gamma_p_derivative(v[0], v[1])); }, 16, 1},
      {{{9e3, 1e4}, {9e3, 1e4}}});
  add({"log_beta_density", [](E v) { return log_beta_density(v[0], v[1], v[2], 1 - v[2]); },
       [](P v) { return std::log(bm::ibeta_derivative(v[0], v[1], v[2])); }, 16, 1},
      {{everyday, everyday, unit}, {tiny, {10, 1e3}, unit}});
  add({"log_binomial_mass", [](E v) { return log_binomial_mass(v[0], v[1], v[2], 1 - v[2]); },
       [](P v) { return std::log(bm::ibeta_derivative(v[0] + 1, v[1] - v[0] + 1, v[2]) / (v[1] + 1)); }, 16,
       1},
      {{everyday, {15, 1e3}, unit}});
  add({"gamma_entropy", [](E v) { return gamma_entropy(v[0]); },
       [](P v) { return v[0] + log_gamma(v[0]) + (1 - v[0]) * bm::digamma(v[0]); }, 8, 1},
      {{{1e-6, 300}}});
  add({"beta_entropy", [](E v) { return beta_entropy(v[0], v[1]); },
       [](P v) {
         const Real a = v[0], b = v[1];
         return log_beta(a, b) - (a - 1) * bm::digamma(a) - (b - 1) * bm::digamma(b) +
                (a + b - 2) * bm::digamma(a + b);
       },
       16, 1},
      {{everyday, everyday}});
  add({"lgamma_divergence", [](E v) { return lgamma_divergence(v[0], v[1]); },
       [](P v) { return divergence(v[0], v[1]); }, 8, 1},
      {{everyday, everyday}, {wide, wide}});
  add({"gamma_kl", [](E v) { return gamma_kl(v[0], v[1], v[2], v[3]); },
       [](P v) { return divergence(v[0], v[2]) + v[2] * std::log(v[1] / v[3]) + v[0] * (v[3] / v[1] - 1); },
       8, 1},
      {{everyday, everyday, everyday, everyday}});
  add({"beta_kl", [](E v) { return beta_kl(v[0], v[1], v[2], v[3]); },
       [](P v) {
         return divergence(v[0], v[2]) + divergence(v[1], v[3]) - divergence(v[0] + v[1], v[2] + v[3]);
       },
       32, 1},
      {std::vector<Range>(4, everyday), std::vector<Range>(4, {5, 500}), std::vector<Range>(4, tiny)});

  // These reach the small-shape series, the plain series, the continued fraction and the quadrature.
  const std::vector<std::vector<Range>> gammas{
      {tiny, {1e-6, 30}}, {everyday, {0.05, 40}}, {{40, 200}, {20, 400}}, {{9e3, 1e4}, {9e3, 1e4}}};
  add({"gammainc", [](E v) { return gammainc(v[0], v[1]); }, [](P v) { return bm::gamma_p(v[0], v[1]); }, 16},
      gammas);
  add({"gammaincc", [](E v) { return gammaincc(v[0], v[1]); }, [](P v) { return bm::gamma_q(v[0], v[1]); },
       16},
      gammas);
  add({"log_gammainc", [](E v) { return log_gammainc(v[0], v[1]); },
       [](P v) { return log_of(bm::gamma_p(v[0], v[1]), bm::gamma_q(v[0], v[1])); }, 16},
      gammas);
  add({"log_gammaincc", [](E v) { return log_gammaincc(v[0], v[1]); },
       [](P v) { return log_of(bm::gamma_q(v[0], v[1]), bm::gamma_p(v[0], v[1])); }, 16},
      gammas);
  add({"gammaincinv", [](E v) { return gammaincinv(v[0], v[1]); },
       [](P v) { return bm::gamma_p_inv(v[0], v[1]); }, 32},
      {{{0.05, 2}, {0.05, 0.999}}, {{1, 1e4}, level}});
  add({"gammainccinv", [](E v) { return gammainccinv(v[0], v[1]); },
       [](P v) { return bm::gamma_q_inv(v[0], v[1]); }, 32},
      {{tiny, {1e-20, 1e-7}}, {{0.2, 1e4}, level}});
  add({"gamma_draw_slope", [](E v) { return gamma_draw_slope(v[0], v[1]); }, true_gamma_slope, 64, 0, false},
      {{{0.05, 2}, {1e-6, 5}}, {everyday, {0.05, 40}}});

  const Range large{50, 400};
  add({"betainc", [](E v) { return betainc(v[0], v[1], v[2]); },
       [](P v) { return bm::ibeta(v[0], v[1], v[2]); }, 16},
      {{everyday, everyday, unit}});
  add({"log_betainc", [](E v) { return log_betainc(v[0], v[1], v[2], v[3]); }, true_log_betainc, 32},
      {{tiny, tiny, everyday, everyday},
       {everyday, tiny, everyday, everyday},
       {everyday, everyday, everyday, everyday},
       {large, large, {1, 2}, {1, 2}},
       {{1e6, 1e7}, everyday, {1e6, 1e7}, everyday}});
  add({"log_betainc_inverse_logit", [](E v) { return log_betainc_inverse_logit(v[0], v[1], v[2]); },
       true_logit, 16, 1},
      {{everyday, everyday, {-0.01, -40}}, {large, large, {-0.01, -40}}});

  const std::vector<std::vector<Range>> bessels{{{1e-6, 1e3}}, {{-1, -30}}};
  add({"i0e", [](E v) { return i0e(v[0]); }, [](P v) { return scaled_bessel(0, v[0]); }, 6}, bessels);
  add({"i1e", [](E v) { return i1e(v[0]); }, [](P v) { return scaled_bessel(1, v[0]); }, 6}, bessels);
  add({"von_mises_variance", [](E v) { return von_mises_variance(v[0]); },
       [](P v) { return 1 - mean_cosine(v[0]); }, 32},
      {{{1e-4, 200}}});
  add({"von_mises_draw_slope", [](E v) { return von_mises_draw_slope(v[0], v[1]); }, true_von_mises_slope, 32,
       0, false},
      {{{1e-4, 2}, {0.01, 3.1}}, {{2, 100}, {-0.01, -0.3}}});
  return all;
}

}  // namespace variate::gamma_rows
