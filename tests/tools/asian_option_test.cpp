#include <cmath>
#include <numbers>
#include <sstream>

#include "tests/support/checks.h"
#include "tests/tools/command_line.h"

namespace variate::test {
namespace {

constexpr int steps = 252;
constexpr double strike = 100, rate = 0.05, dt = 1.0 / steps;

/// The price of a call on a lognormal amount whose logarithm has this mean and standard deviation.
double call_on_lognormal(double mean, double sd) {
  const auto below = [](double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; };
  const double d = (mean - std::log(strike)) / sd;
  return std::exp(-rate) * (std::exp(mean + sd * sd / 2) * below(d + sd) - strike * below(d));
}

/// The closed form: a geometric average of lognormal prices is lognormal.
double geometric(double spot, double vol) {
  const double mean = std::log(spot) + (rate - vol * vol / 2) * dt * (steps + 1) / 2;
  return call_on_lognormal(mean, vol * std::sqrt(dt * (steps + 1) * (2 * steps + 1) / (6 * steps)));
}

/// By quadrature. The sum of the growths is g1 (1 + g2 (1 + ...)), so the law of its logarithm comes from
/// adding a Normal to log(1 + e^y), once for each step.
std::function<double(double spot)> arithmetic(double vol) {
  const double drift = (rate - vol * vol / 2) * dt, sd = vol * std::sqrt(dt), h = sd / 1.5;
  std::vector<std::pair<double, double>> brackets{{0, 1}};  // log(1 + ...) and its probability
  for (int step = 1; step < steps; ++step) {
    Numbers mass(static_cast<std::size_t>(8 / h));  // at -1, -1 + h and so on
    for (const auto& [bracket, probability] : brackets) {
      const double centre = (bracket + drift + 1) / h;
      for (int i = static_cast<int>(centre) - 10; i < centre + 11; ++i)
        mass.at(i) += probability * std::exp(-std::pow((i - centre) / 1.5, 2) / 2) /
                      (1.5 * std::sqrt(2 * std::numbers::pi));
    }
    brackets.clear();
    for (std::size_t i = 0; i < mass.size(); ++i) {
      if (mass[i] > 1e-13)
        brackets.emplace_back(std::log1p(std::exp(static_cast<double>(i) * h - 1)), mass[i]);
    }
  }
  return [=](double spot) {
    double price = 0;
    for (const auto& [bracket, probability] : brackets)
      price += probability * call_on_lognormal(std::log(spot / steps) + bracket + drift, sd);
    return price;
  };
}

struct Greeks {
  double price = 0, error = 0, delta = 0, vega = 0, gamma = 0;
};

Greeks exact(const std::function<std::function<double(double)>(double vol)>& pricer) {
  const auto at = pricer(0.2);
  return {.price = at(100),
          .delta = (at(100.1) - at(99.9)) / 0.2,
          .vega = (pricer(0.201)(100) - pricer(0.199)(100)) / 0.002,
          .gamma = (at(100.1) - 2 * at(100) + at(99.9)) / 0.01};
}

/// Within four standard errors, at 200,000 paths.
void check_close(const Greeks& got, const Greeks& want) {
  CHECK(got.error == doctest::Approx(0.0176).scale(0).epsilon(0.04));
  CHECK(std::abs(got.price - want.price) < 4 * got.error);
  CHECK(std::abs(got.delta - want.delta) < 0.005);
  CHECK(std::abs(got.vega - want.vega) < 0.4);
}

TEST_CASE_FIXTURE(CommandLine, "the Asian option's examples agree with quadrature and with the closed form") {
  const Greeks of_mean = exact(arithmetic);
  const Greeks of_geometric_mean =
      exact([](double vol) { return [=](double spot) { return geometric(spot, vol); }; });

  REQUIRE(shell(R"("${variate%/*}/examples/asian_option" 200000 | tail -n 2 >table)") == 0);
  std::istringstream table(read("table"));
  for (const Greeks& want : {of_mean, of_geometric_mean}) {
    std::string kind;
    Greeks got;
    table >> kind >> got.price >> got.error >> got.delta >> got.vega >> got.gamma;
    check_close(got, want);
    CHECK(std::abs(got.gamma - want.gamma) < 0.0016);
  }

  const std::string out = variate("run '" + project_file("examples/asian_option.json") +
                                  "' --feed spot=100 --feed vol=0.2 --feed paths=200000 --seed 1");
  check_close(
      {number_at(out, "price"), number_at(out, "error"), number_at(out, "delta"), number_at(out, "vega")},
      of_mean);
}

}  // namespace
}  // namespace variate::test
