// The accuracy of the elementary and Normal functions, on every back end. Run with `--success` to see the
// measured errors.

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <random>

#include "back_ends.h"
#include "reference_functions.h"

namespace variate {
namespace {

using reference::Real;

#ifndef VARIATE_ACCURACY_POINTS
#define VARIATE_ACCURACY_POINTS 2000
#endif

struct Unary {
  const char* name;
  Real (*truth)(Real);
  double ulps;
  /// The arguments of most interest. Others come from the whole range of the dtype.
  double low, high;
};

const Unary unary_functions[] = {
    {"exp", expl, 1.5, -750, 750},
    {"expm1", expm1l, 2.5, -2, 2},
    {"log", logl, 2, 0, 4},
    {"log1p", log1pl, 2, -1, 4},
    {"sin", sinl, 3, -7000, 7000},
    {"cos", cosl, 3, -1.1e6, 1.1e6},
    {"tan", tanl, 4.5, -10, 10},
    {"atan", atanl, 3, -4, 4},
    {"tanh", tanhl, 3, -4, 4},
    {"atanh", atanhl, 3, -1, 1},
    {"sech2", reference::sech2, 4, -10, 10},
    {"log_sech2", reference::log_sech2, 3, -3, 3},
    {"sigmoid", reference::sigmoid, 3, -20, 20},
    {"softplus", reference::softplus, 3, -20, 20},
    {"log_sigmoid", [](Real x) { return -reference::softplus(-x); }, 3, -20, 20},
    {"logit", reference::logit, 3, 0, 1},
    {"log1mexp", reference::log1mexp, 3, -4, 0},
    {"erf", erfl, 2.5, -4, 4},
    {"erfc", erfcl, 7, -3, 28},
    {"erfcx", reference::erfcx, 5, -3, 28},
    {"erfinv", reference::erfinv, 6, -1, 1},
    {"ndtr", reference::ndtr, 7, -39, 6},
    {"ndtr_slope", reference::density, 4, -39, 39},
    {"log_ndtr", reference::log_ndtr, 7, -12, 12},
    {"log_ndtr_slope", reference::log_ndtr_slope, 7, -12, 12},
    {"normal_shortfall", reference::normal_shortfall, 7, -12, 12},
    {"ndtri", reference::ndtri, 6, 0, 1},
    {"ndtri_exp", reference::ndtri_exp, 7, -12, 0},
};

struct Binary {
  const char* name;
  Real (*truth)(Real, Real);
  double ulps;
  double x_low, x_high, y_low, y_high;
};

Real times_or_zero(Real x, Real y, Real factor) { return x == 0 && !std::isnan(y) ? 0 : x * factor; }

const Binary binary_functions[] = {
    {"pow", powl, 1.5, 0.5, 2, -2100, 2100},
    {"pow", powl, 1.5, 0.5, 2, -260, 260},
    {"atan2", atan2l, 3.5, -4, 4, -4, 4},
    {"xlogy", [](Real x, Real y) { return times_or_zero(x, y, std::log(y)); }, 3.5, -4, 4, 0, 4},
    {"xlog1py", [](Real x, Real y) { return times_or_zero(x, y, std::log1p(y)); }, 3.5, -4, 4, -1, 4},
};

template <class T>
std::vector<T> edges() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{Limits::quiet_NaN()};
  for (const T x : {T(0), Limits::denorm_min(), Limits::min(), T(0.5), std::numbers::ln2_v<T>, T(1), T(2),
                    T(3), std::numbers::pi_v<T> / 2, std::numbers::pi_v<T>, T(88.6), T(103), T(709.7), T(745),
                    Limits::max() / 4, Limits::infinity()}) {
    for (const T near : {x, std::nextafter(x, T(0)), std::nextafter(x, Limits::infinity())}) {
      values.insert(values.end(), {near, -near});
    }
  }
  return values;
}

/// Neighbouring lanes get arguments of different kinds, and so take different branches.
template <class T>
std::vector<T> scattered(double low, double high, unsigned seed) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  std::mt19937_64 engine(seed);
  std::uniform_real_distribution<double> unit;
  std::vector<T> values;
  for (int i = 0; i < VARIATE_ACCURACY_POINTS; ++i) {
    const double tiny = std::exp2(-55 * unit(engine)), sign = engine() % 2 == 0 ? 1 : -1;
    values.insert(values.end(), {T(low + (high - low) * unit(engine)), std::bit_cast<T>(Bits(engine())),
                                 T(sign * 1000 * tiny), T(sign * (1 - tiny)), T(sign * 110 * unit(engine))});
  }
  return values;
}

/// The distance in units of the last place. An infinity or NaN has to be met exactly.
template <class T>
double error_in_ulps(T got, Real truth) {
  using Limits = std::numeric_limits<T>;
  const T rounded = T(truth);
  if (got == rounded && std::isinf(got)) return 0;
  if (std::isnan(got) && std::isnan(rounded)) return 0;
  if (!std::isfinite(got) || !std::isfinite(rounded)) return Limits::infinity();
  const int exponent = std::ilogb(std::max<Real>(std::abs(truth), Limits::min()));
  return double(std::abs(got - truth) / std::ldexp(Real(Limits::epsilon()), exponent));
}

template <class T>
void check_accuracy(const std::string& name, const test::Columns<T>& args, const std::vector<Real>& truth,
                    double ulps) {
  for (const test::BackEnd& back_end : test::back_ends()) {
    const std::vector<T> got = back_end.apply(name, args);
    std::vector<double> errors(got.size());
    std::transform(got.begin(), got.end(), truth.begin(), errors.begin(), error_in_ulps<T>);
    const auto worst = std::max_element(errors.begin(), errors.end()) - errors.begin();
    INFO(name, " in float", 8 * sizeof(T), " on ", back_end.name, " at ", args.front()[worst], ", ",
         args.back()[worst], " gives ", got[worst]);
    CHECK(errors[worst] <= ulps);
  }
}

TEST_CASE_TEMPLATE("functions of one argument are within a few ulp everywhere", T, float, double) {
  for (const Unary& function : unary_functions) {
    std::vector<T> x = scattered<T>(function.low, function.high, 1);
    for (const T edge : edges<T>()) x.push_back(edge);
    std::vector<Real> truth(x.size());
    std::transform(x.begin(), x.end(), truth.begin(), function.truth);
    check_accuracy<T>(function.name, {x}, truth, function.ulps);
  }
}

TEST_CASE_TEMPLATE("functions of two arguments are within a few ulp everywhere", T, float, double) {
  for (const Binary& function : binary_functions) {
    std::vector<T> x = scattered<T>(function.x_low, function.x_high, 1);
    std::vector<T> y = scattered<T>(function.y_low, function.y_high, 2);
    for (const T first : edges<T>()) {
      for (const T second : edges<T>()) {
        x.push_back(first);
        y.push_back(second);
      }
    }
    std::vector<Real> truth(x.size());
    std::transform(x.begin(), x.end(), y.begin(), truth.begin(), function.truth);
    check_accuracy<T>(function.name, {x, y}, truth, function.ulps);
  }
}

// Where the larger argument is negative the result passes through 0, and only its absolute error is small.
TEST_CASE_TEMPLATE("logaddexp is within a few ulp when an argument is positive", T, float, double) {
  std::vector<T> x = scattered<T>(0, 20, 1), y = scattered<T>(-20, 20, 2);
  std::vector<Real> truth;
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = std::abs(x[i]);
    y[i] = x[i] + std::fmod(y[i], T(2));
    truth.push_back(x[i] + reference::softplus(Real(y[i]) - x[i]));
  }
  check_accuracy<T>("logaddexp", {x, y}, truth, 3);
}

TEST_CASE_TEMPLATE("a result does not depend on its neighbours", T, float, double) {
  const auto same = [](T a, T b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  for (const Unary& function : unary_functions) {
    std::vector<T> mixed = scattered<T>(function.low, function.high, 3), repeated;
    mixed.resize(400);
    for (const T x : mixed) repeated.insert(repeated.end(), 16, x);
    for (const test::BackEnd& back_end : test::back_ends()) {
      const std::vector<T> together = back_end.apply<T>(function.name, {mixed});
      const std::vector<T> alone = back_end.apply<T>(function.name, {repeated});
      int differences = 0;
      for (std::size_t i = 0; i < mixed.size(); ++i) differences += !same(together[i], alone[16 * i]);
      CHECK_MESSAGE(differences == 0, std::string(function.name), " on ", back_end.name);
    }
  }
}

TEST_CASE_TEMPLATE("results that are plain numbers come out exact", T, float, double) {
  constexpr T inf = std::numeric_limits<T>::infinity();
  using Values = std::vector<T>;
  for (const test::BackEnd& back_end : test::back_ends()) {
    INFO(back_end.name);
    CHECK(back_end.apply<T>("pow", {{2, 3, -3, 10, 9, 0.5, 0, 7}, {10, 2, 3, 6, 0.5, -4, 0, 1}}) ==
          Values{1024, 9, -27, 1e6, 3, 16, 1, 7});
    CHECK(back_end.apply<T>("logaddexp", {{-inf, inf, -inf, 1000}, {-inf, inf, 3, -1000}}) ==
          Values{-inf, inf, 3, 1000});
    for (const char* name : {"exp", "cos", "erfc", "erfcx", "sech2"}) {
      CHECK(back_end.apply<T>(name, {Values{0}}) == Values{1});
    }
    for (const char* name : {"ndtr", "sigmoid"}) CHECK(back_end.apply<T>(name, {Values{0}}) == Values{0.5});
    for (const char* name : {"expm1", "log1p", "sin", "tan", "atan", "tanh", "atanh", "erf", "erfinv"}) {
      CHECK_MESSAGE(std::signbit(back_end.apply<T>(name, {Values{-0.0}})[0]), std::string(name));
    }
  }
}

}  // namespace
}  // namespace variate
