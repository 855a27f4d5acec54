// First and second derivatives of the elementary and Normal functions.

#include <doctest/doctest.h>

#include <functional>

#include "back_ends.h"
#include "reference_functions.h"
#include "variate/core/autodiff.h"

namespace variate {
namespace {

using reference::Real;
using Point = std::vector<double>;
constexpr double inf = std::numeric_limits<double>::infinity();

/// The op's derivative at `point`, by each argument in `by` in turn.
double derivative(const std::string& name, const Point& point, const std::vector<int>& by) {
  Exprs args;
  for (const double x : point) args.emplace_back(Tensor(x));
  Expr y = test::call(name, args);
  for (const int index : by) y = gradients(y, {args[index]})[0];
  return y.eval().item<double>();
}

using Truth = std::function<Real(Real, Real)>;

/// The five-point difference of f by its argument `index`.
Truth differenced(const Truth& f, int index) {
  return [f, index](Real x, Real y) {
    constexpr Real step = 0x1p-13;
    const auto at = [&](int k) { return index == 0 ? f(x + k * step, y) : f(x, y + k * step); };
    return (8 * (at(1) - at(-1)) - (at(2) - at(-2))) / (12 * step);
  };
}

void check_against_differences(const std::string& name, const Truth& f, const Point& point) {
  const int arity = int(point.size());
  const auto check = [&](const Truth& truth, const std::vector<int>& by) {
    INFO(name, " at ", point.front(), ", ", point.back(), " by ", by.front(), " to order ", by.size());
    CHECK(derivative(name, point, by) ==
          doctest::Approx(double(truth(point.front(), point.back()))).epsilon(1e-9));
  };
  for (int i = 0; i < arity; ++i) {
    check(differenced(f, i), {i});
    for (int j = 0; j < arity; ++j) check(differenced(differenced(f, i), j), {i, j});
  }
}

TEST_CASE("derivatives of one argument match differences of the reference") {
  const Point line{-3.5, -0.5, 0, 1.25}, unit{0.1, 0.5, 0.8}, centred{-0.7, 0, 0.4}, negative{-4, -0.7, -0.2};
  const struct {
    const char* name;
    Real (*truth)(Real);
    const Point& points;
  } rows[] = {
      {"exp", expl, line},
      {"expm1", expm1l, line},
      {"log", logl, unit},
      {"log1p", log1pl, centred},
      {"sin", sinl, line},
      {"cos", cosl, line},
      {"tan", tanl, line},
      {"atan", atanl, line},
      {"tanh", tanhl, line},
      {"atanh", atanhl, centred},
      {"sech2", reference::sech2, line},
      {"log_sech2", reference::log_sech2, line},
      {"sigmoid", reference::sigmoid, line},
      {"softplus", reference::softplus, line},
      {"log_sigmoid", [](Real x) { return -reference::softplus(-x); }, line},
      {"logit", reference::logit, unit},
      {"log1mexp", reference::log1mexp, negative},
      {"erf", erfl, line},
      {"erfc", erfcl, line},
      {"erfcx", reference::erfcx, line},
      {"erfinv", reference::erfinv, centred},
      {"ndtr", reference::ndtr, line},
      {"ndtr_slope", reference::density, line},
      {"log_ndtr", reference::log_ndtr, line},
      {"log_ndtr_slope", reference::log_ndtr_slope, line},
      {"normal_shortfall", reference::normal_shortfall, line},
      {"ndtri", reference::ndtri, unit},
      {"ndtri_exp", reference::ndtri_exp, negative},
  };
  for (const auto& row : rows) {
    for (const double at : row.points) {
      check_against_differences(row.name, [&](Real x, Real) { return row.truth(x); }, {at});
    }
  }
}

TEST_CASE("derivatives of two arguments match differences of the reference") {
  for (const Point& point : {Point{0.5, 2}, Point{1.5, 1.5}, Point{3, 0.25}}) {
    check_against_differences("pow", powl, point);
  }
  for (const Point& point : {Point{-0.5, 2}, Point{1.5, 1.5}, Point{0, 0.75}}) {
    check_against_differences("atan2", atan2l, point);
    check_against_differences(
        "logaddexp", [](Real x, Real y) { return logl(expl(x) + expl(y)); }, point);
    check_against_differences(
        "xlogy", [](Real x, Real y) { return x * logl(y); }, point);
    check_against_differences(
        "xlog1py", [](Real x, Real y) { return x * log1pl(y); }, point);
  }
}

TEST_CASE("derivatives keep their tails and their limits") {
  const struct {
    const char* name;
    Point point;
    std::vector<int> by;
    Real truth;
  } rows[] = {
      {"tanh", {40}, {0}, 4 * expl(-80)},
      {"tanh", {40}, {0, 0}, -8 * expl(-80)},
      {"sigmoid", {80}, {0}, expl(-80)},
      {"softplus", {80}, {0, 0}, expl(-80)},
      {"log_sigmoid", {80}, {0}, expl(-80)},
      {"expm1", {-80}, {0}, expl(-80)},
      {"log1mexp", {-1e-300}, {0}, -1e300},
      {"log1mexp", {0}, {0}, -inf},
      {"log1mexp", {-inf}, {0, 0}, 0},
      {"atan2", {3e200, 4e200}, {0}, 1.6e-201},
      {"atan2", {inf, 2}, {0}, 0},
      {"atan2", {1, -inf}, {1}, 0},
      {"atan2", {inf, inf}, {0, 1}, 0},
      {"logaddexp", {-inf, 2}, {0}, 0},
      {"logaddexp", {-inf, 2}, {1}, 1},
      {"logaddexp", {-inf, 2}, {1, 1}, 0},
      {"logaddexp", {-inf, -inf}, {0}, 0.5},
      {"xlogy", {0, 0}, {1}, 0},
      {"xlogy", {0, 0}, {1, 1}, 0},
      {"xlog1py", {0, -1}, {1}, 0},
      {"pow", {0, 0}, {0}, 0},
      {"pow", {0, 1}, {0}, 1},
      {"pow", {0, 1}, {0, 0}, 0},
      {"pow", {0, 2}, {0, 0}, 2},
      {"pow", {0, 2}, {1}, 0},
      {"pow", {0, 2}, {1, 1}, 0},
      {"pow", {0, 2}, {0, 1}, 0},
      {"pow", {2, 0}, {0, 1}, 0.5},
      {"pow", {-2, 3}, {0, 0}, -12},
      {"erfcx", {1e10}, {0}, -std::numbers::inv_sqrtpi * 1e-20},
      {"ndtr", {inf}, {0, 0}, 0},
      {"log_ndtr", {-1e10}, {0}, 1e10},
      {"log_ndtr", {-1e10}, {0, 0}, -1},
      {"log_ndtr", {30}, {0}, reference::density(30)},
      {"log_ndtr", {30}, {0, 0}, -30 * reference::density(30)},
      {"log_ndtr", {inf}, {0, 0}, 0},
      {"ndtri_exp", {-5e39}, {0}, 1e-20},
  };
  for (const auto& row : rows) {
    const double got = derivative(row.name, row.point, row.by);
    INFO(std::string(row.name), " at ", row.point.front(), ", ", row.point.back(), " gives ", got);
    CHECK((got == row.truth || std::abs(got / row.truth - 1) < 1e-14));
  }
}

}  // namespace
}  // namespace variate
