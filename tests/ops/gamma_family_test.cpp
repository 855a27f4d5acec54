// The gamma function's relatives and their first two derivatives, through the engine, against Boost.Math.

#include <doctest/doctest.h>

#include <limits>
#include <random>

#include "tests/ops/gamma_rows.h"
#include "variate/core/autodiff.h"

namespace variate::gamma_rows {
namespace {

constexpr int point_count = 19;

/// One column for each argument. The numbers are exact in float32.
std::vector<std::vector<double>> draw_columns(const Row& row) {
  std::mt19937_64 engine(7);
  std::vector<std::vector<double>> columns;
  for (const Range& range : row.ranges) {
    std::vector<double>& column = columns.emplace_back(point_count);
    for (double& x : column) {
      x = static_cast<float>(range.low *
                             std::pow(range.high / range.low, std::generate_canonical<double, 53>(engine)));
    }
  }
  return columns;
}

Exprs as_arguments(const std::vector<std::vector<double>>& columns, DType dtype = DType::float64) {
  Exprs args;
  for (const std::vector<double>& column : columns) args.emplace_back(Tensor(column).to(dtype));
  return args;
}

std::vector<double> numbers(const Expr& x) { return x.eval().to_vector<double>(); }

template <class T>
void check_against_boost(const Row& row, double slope_tolerance) {
  const auto columns = draw_columns(row);
  const Exprs args = as_arguments(columns, dtype_of<T>);
  const Expr result = row.function(args);
  REQUIRE(result.dtype() == dtype_of<T>);
  const std::vector<double> values = numbers(result);
  std::vector<std::vector<double>> slopes;
  for (const Expr& slope : gradients(result, args)) slopes.push_back(numbers(slope));

  for (int n = 0; n < point_count; ++n) {
    Point at, true_slopes;
    for (const std::vector<double>& column : columns) at.push_back(column[n]);
    const Real truth = row.truth(at);
    Real size = std::abs(truth) + row.floor;
    for (std::size_t i = 0; i < at.size(); ++i) {
      true_slopes.push_back(difference(row.truth, at, i));
      size += std::abs(at[i] * true_slopes[i]);
    }
    const Real underflow = std::numeric_limits<T>::min();
    INFO(std::string(row.name), " in ", 8 * sizeof(T), " bits at ", at.front(), ", ..., ", at.back());
    CHECK(std::abs(values[n] - truth) <=
          row.roundings * std::numeric_limits<T>::epsilon() * size + underflow);
    for (std::size_t i = 0; i < at.size(); ++i) {
      INFO("slope ", i, " is ", slopes[i][n], ", expected ", true_slopes[i]);
      CHECK(std::abs(slopes[i][n] - true_slopes[i]) <=
            (slope_tolerance * size + underflow) / std::abs(at[i]) + underflow);
    }
  }
}

TEST_CASE("the gamma family's values and slopes match Boost.Math") {
  for (const Row& row : rows()) {
    check_against_boost<double>(row, row.twice_differentiable ? 1e-11 : 1e-8);
    check_against_boost<float>(row, 1e-4);
  }
}

TEST_CASE("the gamma family's second derivatives match differences of the first") {
  constexpr double step = 1e-6;
  for (const Row& row : rows()) {
    if (!row.twice_differentiable) continue;
    const auto columns = draw_columns(row);
    const Exprs args = as_arguments(columns);
    const Expr result = row.function(args);
    const Exprs first = gradients(result, args);
    const std::vector<double> values = numbers(result);
    const auto slope_at = [&](std::size_t i, std::size_t j, double factor) {
      auto moved = columns;
      for (double& x : moved[j]) x *= factor;
      const Exprs there = as_arguments(moved);
      return numbers(gradients(row.function(there), there)[i]);
    };
    for (std::size_t i = 0; i < args.size(); ++i) {
      const Exprs second = gradients(first[i], args);
      for (std::size_t j = 0; j < args.size(); ++j) {
        const auto found = numbers(second[j]), above = slope_at(i, j, 1 + step),
                   below = slope_at(i, j, 1 - step);
        for (int n = 0; n < point_count; ++n) {
          const double change = (above[n] - below[n]) / (2 * step);
          const double size = std::abs(change) + std::abs(above[n]) +
                              (std::abs(values[n]) + row.floor) / std::abs(columns[i][n]);
          INFO(std::string(row.name), " in arguments ", i, " and ", j, " at ", columns[0][n], ", ..., ",
               columns.back()[n]);
          CHECK(std::abs(found[n] * columns[j][n] - change) <= 1e-6 * size);
        }
      }
    }
  }
}

}  // namespace
}  // namespace variate::gamma_rows
