#include "variate/fit/bad_row.h"

#include <fmt/ranges.h>

#include <cmath>

#include "variate/core/graph.h"
#include "variate/ops/kinds.h"

namespace variate {
namespace {

bool is_column(const Expr& node) { return node->op.kind == Kind::input && node.shape() == Shape{dynamic}; }

bool is_total(const Expr& node) {
  return node->op.kind == Kind::accumulate &&
         static_cast<const StridedOp&>(node->op).combine == Combine::sum && node.rank() == 0 &&
         node->args[0].rank() > 0;
}

/// "name = value" for each column of this length that the terms come from.
std::vector<std::string> cells_of(FlatModel& model, std::span<const double> point, const Expr& terms,
                                  std::int64_t rows, std::int64_t row) {
  std::vector<std::string> cells;
  for (const Expr& node : topological_order({terms})) {
    if (!is_column(node)) continue;
    const Tensor column = model.evaluate(node, point).to(DType::float64);
    if (column.size() == rows)
      cells.push_back(fmt::format("{} = {:.7g}", node->attrs.text("name"), column.values<double>()[row]));
  }
  std::ranges::sort(cells);
  return cells;
}

std::string bad_row_at(FlatModel& model, std::span<const double> point) {
  for (const Expr& node : topological_order({model.objective()})) {
    if (!is_total(node)) continue;
    const Tensor terms = model.evaluate(node->args[0], point).to(DType::float64);
    const auto values = terms.values<double>();
    const auto bad = std::ranges::find_if(values, [](double term) { return !std::isfinite(term); });
    if (bad == values.end()) continue;
    const std::int64_t row = unravel(bad - values.begin(), terms.shape())[0];
    const std::vector<std::string> cells = cells_of(model, point, node->args[0], terms.shape()[0], row);
    return fmt::format(", from the row at index {}{}{}", row, cells.empty() ? "" : ": ",
                       fmt::join(cells, ", "));
  }
  return "";
}

}  // namespace

std::string describe_bad_row(FlatModel& model, std::vector<double> point) {
  if (std::string row = bad_row_at(model, point); !row.empty()) return row;
  // A Weibull of shape 1 has a density at 0, but no slope there: the row shows at any other shape.
  for (double& number : point) number += 1e-9;
  return bad_row_at(model, point);
}

}  // namespace variate
