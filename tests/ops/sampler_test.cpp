// Each sampler's draws against its cdf, on every back end.

#include <doctest/doctest.h>

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>

#include "back_ends.h"
#include "variate/ops/draw_op.h"

namespace variate {
namespace {

#ifndef VARIATE_SAMPLER_DRAWS
#define VARIATE_SAMPLER_DRAWS 40000
#endif

constexpr int draw_count = VARIATE_SAMPLER_DRAWS;
using Cdf = std::function<double(double)>;
using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// Pearson's statistic, in standard deviations above its mean (by Wilson and Hilferty's cube root). The cells
/// end at the `ends`, which ascend.
template <class T>
double misfit(const std::vector<T>& draws, const std::vector<double>& ends, const Cdf& cdf) {
  REQUIRE(std::all_of(draws.begin(), draws.end(), [](T x) { return std::isfinite(x); }));
  std::vector<double> counts(ends.size() + 1);
  for (const T x : draws) ++counts[std::lower_bound(ends.begin(), ends.end(), x) - ends.begin()];
  double statistic = 0, freedom = 0, covered = 0, seen = 0;
  const auto total = double(draws.size());
  const auto close_cell = [&](double up_to) {
    statistic += std::pow(seen - (up_to - covered), 2) / (up_to - covered);
    covered = up_to;
    seen = 0;
  };
  for (std::size_t i = 0; i < ends.size(); ++i) {
    seen += counts[i];
    // A cell that expects too few draws joins the next.
    const double up_to = total * cdf(ends[i]);
    if (up_to - covered < 10 || total - up_to < 10) continue;
    close_cell(up_to);
    ++freedom;
  }
  seen += counts.back();
  close_cell(total);
  REQUIRE(freedom > 0);
  return (std::cbrt(statistic / freedom) - 1 + 2 / (9 * freedom)) * std::sqrt(4.5 * freedom);
}

/// `cdf` has to hold at the numbers of type T within five `scale` of `centre`.
template <class T>
void check_law(const std::string& name, const std::vector<T>& params, double centre, double scale,
               const Cdf& cdf) {
  std::vector<double> ends;
  for (int i = -40; i <= 40; ++i) ends.push_back(T(centre + scale * i / 8));
  test::Columns<T> columns;
  for (const T param : params) columns.push_back({param});
  for (const test::BackEnd& back_end : test::back_ends()) {
    INFO(name, " in float", 8 * sizeof(T), " on ", back_end.name, " around ", centre, " by ", scale);
    CHECK(misfit(back_end.draw(name, columns, draw_count), ends, cdf) < 4.5);
  }
}

TEST_CASE_TEMPLATE("uniform and Normal draws follow their laws", T, float, double) {
  check_law<T>("random_uniform", {}, 0.5, 0.1, [](double x) { return x; });
  check_law<T>("random_normal", {}, 0, 1, normal_cdf);
}

TEST_CASE_TEMPLATE("Normal draws that share a counter are independent", T, float, double) {
  const std::vector<T> z = test::back_ends().back().draw<T>("random_normal", {}, draw_count);
  for (int lag = 1; lag <= 4; ++lag) {
    double of_values = 0, of_squares = 0;
    for (int i = lag; i < draw_count; ++i) {
      of_values += z[i] * z[i - lag];
      of_squares += (z[i] * z[i] - 1) * (z[i - lag] * z[i - lag] - 1) / 2;
    }
    CHECK(std::abs(of_values) < 4.5 * std::sqrt(draw_count));
    CHECK(std::abs(of_squares) < 4.5 * std::sqrt(draw_count));
  }
}

TEST_CASE_TEMPLATE("gamma draws follow their law", T, float, double) {
  for (const T a : {T(0.05), T(0.7), T(1), T(2.5), T(40), T(1e4), T(1e7)}) {
    check_law<T>("random_gamma", {a}, a, std::sqrt(a),
                 [a](double x) { return x > 0 ? boost::math::gamma_p(double(a), x, InDouble()) : 0; });
  }
  if constexpr (sizeof(T) == 8) {
    check_law<T>("random_gamma", {1e22}, 1e22, 1e11, [](double x) { return normal_cdf((x - 1e22) / 1e11); });
  }
}

TEST_CASE_TEMPLATE("log-gamma draws follow their law where gamma draws underflow", T, float, double) {
  for (const T a : {T(1e-20), T(1e-4), T(0.3), T(3)}) {
    check_law<T>("random_log_gamma", {a}, -1 / a, 1 / a, [a](double y) {
      if (y < -100) return std::exp(a * y) / std::tgamma(1.0 + a);  // the series' first term
      return y > 100 ? 1 : boost::math::gamma_p(double(a), std::exp(y), InDouble());
    });
  }
}

TEST_CASE("Poisson draws follow their law") {
  for (const double rate : {0.01, 3.0, 9.99, 10.0, 14.7, 300.0, 1e6}) {
    check_law<double>("random_poisson", {rate}, rate, std::max(1.0, std::sqrt(rate)), [rate](double x) {
      return x < 0 ? 0 : boost::math::gamma_q(std::floor(x) + 1, rate, InDouble());
    });
  }
  for (const double rate : {3e10, 6e15}) {
    check_law<double>("random_poisson", {rate}, rate, std::sqrt(rate), [rate](double x) {
      return normal_cdf((std::floor(x) - rate + 0.5) / std::sqrt(rate));
    });
  }
}

TEST_CASE("binomial draws follow their law") {
  const double rows[][2] = {{1, 0.3},  {5, 0.5},     {19, 0.5},  {20, 0.5},   {30, 0.9},
                            {41, 0.7}, {1000, 0.01}, {1e6, 0.4}, {1e9, 2e-9}, {1e9, 4e-8}};
  for (const auto& row : rows) {
    const double n = row[0], p = row[1];
    check_law<double>("random_binomial", {n, p}, n * p, std::sqrt(n * p * (1 - p)), [n, p](double x) {
      const double k = std::floor(x);
      return k < 0 ? 0 : k >= n ? 1 : boost::math::ibetac(k + 1, n - k, p, InDouble());
    });
  }
  const double deviation = std::sqrt(4e15 * 3 / 16);
  check_law<double>("random_binomial", {4e15, 0.75}, 3e15, deviation,
                    [deviation](double x) { return normal_cdf((x - 3e15) / deviation); });
}

TEST_CASE_TEMPLATE("von Mises draws follow their law", T, float, double) {
  using std::numbers::pi;
  for (const T kappa : {T(0), T(1e-7), T(0.5), T(4), T(200)}) {
    const auto area_to = [kappa](double x) {
      constexpr int steps = 4000;
      const double width = (std::clamp(x, -pi, pi) + pi) / steps;
      double area = 0;
      for (int i = 0; i < steps; ++i)
        area += width * std::exp(kappa * (std::cos(width * (i + 0.5) - pi) - 1));
      return area;
    };
    check_law<T>("random_von_mises", {kappa}, 0, 1 / std::sqrt(2.0 + kappa),
                 [&, whole = area_to(pi)](double x) { return area_to(x) / whole; });
  }
  for (const T kappa : {T(3e7), T(1e30), std::numeric_limits<T>::max()}) {
    const double scale = 1 / std::sqrt(double(kappa));
    check_law<T>("random_von_mises", {kappa}, 0, scale, [scale](double x) { return normal_cdf(x / scale); });
  }
}

TEST_CASE("parameters at an end give that end, and bad ones NaN") {
  constexpr double inf = std::numeric_limits<double>::infinity(),
                   nan = std::numeric_limits<double>::quiet_NaN();
  const std::map<std::string, test::Columns<double>> bad{
      {"random_gamma", {{0, -1, inf, nan}}},
      {"random_log_gamma", {{0, -1, inf, nan}}},
      {"random_poisson", {{-1, -inf, inf, nan}}},
      {"random_von_mises", {{-1, -inf, inf, nan}}},
      {"random_binomial", {{-1, 2.5, inf, nan, 5, 5, 5}, {0.5, 0.5, 0.5, 0.5, -0.1, 1.1, nan}}}};
  using Values = std::vector<double>;
  for (const test::BackEnd& back_end : test::back_ends()) {
    INFO(back_end.name);
    for (const auto& row : bad) {
      const Values draws = back_end.draw(row.first, row.second, int(row.second[0].size()));
      CHECK_MESSAGE(std::all_of(draws.begin(), draws.end(), [](double x) { return std::isnan(x); }),
                    row.first);
    }
    CHECK(back_end.draw<double>("random_poisson", {{0, 1e-300, 1e300}}, 3) == Values{0, 0, 1e300});
    CHECK(back_end.draw<double>("random_binomial", {{0, 7, 7, 1e15}, {0.5, 0, 1, 1}}, 4) ==
          Values{0, 0, 7, 1e15});
  }
}

/// Compares the kernels' draws with those of the op's scalar code.
template <class T>
void check_against_scalar(const std::string& name, const test::Columns<T>& params, int count) {
  const Expr node = test::draws(name, params, count);
  const math::Key key = DrawKey(node->attrs).in({});
  std::vector<T> expected(count);
  for (int i = 0; i < count; ++i) {
    std::vector<const std::byte*> own;
    for (const std::vector<T>& param : params) own.push_back(reinterpret_cast<const std::byte*>(&param[i]));
    dynamic_cast<const DrawOp&>(node->op).eval(dtype_of<T>, key, i, own.data(),
                                               reinterpret_cast<std::byte*>(&expected[i]));
  }
  const auto close = [](T a, T b) {
    return std::abs(a - b) < 16 * std::numeric_limits<T>::epsilon() * (1 + std::abs(b));
  };
  for (const test::BackEnd& back_end : test::back_ends()) {
    const std::vector<T> got = back_end.draw(name, params, count);
    CHECK_MESSAGE(std::equal(got.begin(), got.end(), expected.begin(), close), name, " on ", back_end.name);
  }
}

TEST_CASE_TEMPLATE("every back end makes the draws that scalar code makes", T, float, double) {
  constexpr int count = 1003;
  std::vector<T> sizes, probs;
  for (int i = 0; i < count; ++i) {
    sizes.push_back(T(1 + i * i % 97));
    probs.push_back(T(1 + i % 13) / 16);
  }
  check_against_scalar<T>("random_uniform", {}, count);
  check_against_scalar<T>("random_normal", {}, count);
  check_against_scalar<T>("random_gamma", {sizes}, count);
  check_against_scalar<T>("random_log_gamma", {probs}, count);
  check_against_scalar<T>("random_von_mises", {sizes}, count);
  if constexpr (sizeof(T) == 8) {
    check_against_scalar<T>("random_poisson", {sizes}, count);
    check_against_scalar<T>("random_binomial", {sizes, probs}, count);
  }
}

}  // namespace
}  // namespace variate
