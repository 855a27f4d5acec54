#include "variate/fit/fit.h"

#include <fmt/ranges.h>

#include <cmath>

#include "variate/core/autodiff.h"
#include "variate/core/fail.h"
#include "variate/fit/bad_row.h"
#include "variate/fit/corners.h"
#include "variate/fit/flat_model.h"
#include "variate/fit/row_sample.h"
#include "variate/ops/normal.h"

namespace variate {
namespace {

using namespace dense;
using Part = FlatModel::Part;

/// The Hessian is dense: its memory grows with the square of this, and the time to factor it with the cube.
constexpr std::int64_t most_numbers = 2000;

std::int64_t total_size(const Exprs& values) {
  std::int64_t size = 0;
  for (const Expr& value : values) size += value.shape().size();
  return size;
}

/// The slopes of all the elements of some values in the point: a column for each element. One run gives a few
/// columns, which share the work that they have in common.
class Columns {
 public:
  Columns(FlatModel& model, const Exprs& values)
      : generator_(model.generator()),
        point_(model.dim()),
        weights_(total_size(values), std::min<std::int64_t>(total_size(values), 8)),
        results_(model.dim(), weights_.cols()),
        function_(compile(model, values)) {}

  /// NaN where a check fails.
  Matrix operator()(const Vector& point) {
    point_ = point;
    Matrix columns(results_.rows(), weights_.rows());
    for (Index first = 0; first < columns.cols(); first += results_.cols()) {
      const Index count = std::min(results_.cols(), columns.cols() - first);
      weights_.setZero().middleRows(first, count).setIdentity();
      if (function_.try_run(generator_) != Status::ok) results_.setConstant(not_a_number);
      columns.middleCols(first, count) = results_.leftCols(count);
    }
    return columns;
  }

 private:
  Function compile(FlatModel& model, const Exprs& values) {
    Exprs inputs, slopes;
    for (Index column = 0; column < weights_.cols(); ++column) {
      const Exprs weights = model.add_inputs(values);
      inputs = joined(inputs, weights);
      slopes = joined(slopes, gradients(values, model.each(&Part::free), weights));
    }
    return model.compile(slopes, point_.data(), results_.data(),
                         FlatModel::feeds_from(weights_.data(), inputs));
  }

  Generator generator_;
  Vector point_;
  Matrix weights_, results_;
  Function function_;
};

/// The point that a fit to a sample of the rows converges to, or none. It spares most of the passes over them
/// all.
std::vector<double> rough_point(const FlatModel& model, const Program& program, const Expr& objective,
                                const Feeds& feeds, const FitOptions& options) {
  const std::optional<Feeds> sample = row_sample(program, feeds, options.executor);
  if (!sample) return {};
  try {
    const Fit rough = fit(program, objective, *sample, options);
    Feeds values;
    for (const Estimate& estimate : rough.estimates) values.emplace_back(estimate.name, estimate.value);
    return rough.converged ? model.unconstrain(values) : std::vector<double>();
  } catch (const Error&) {
    return {};  // the model needs all its rows
  }
}

/// The best good point, if any, that differs from `point` in one parameter. A positive one changes by orders
/// of magnitude, as a scale must when it is far too small for the data.
std::optional<Vector> best_neighbour(const FlatModel& model, const SmoothFunction& function,
                                     const Vector& point) {
  std::optional<Vector> best;
  double highest = -infinity;
  Vector gradient(point.size());
  Index first = 0;
  for (const Part& part : model.parts()) {
    const Index count = part.free.shape().size();
    for (const double shift : {-32, -16, -8, -4, 4, 8, 16, 32}) {
      Vector moved = point;
      moved.segment(first, count).array() += shift;
      const double value = function.value(moved, gradient);
      if (value <= highest) continue;
      highest = value;
      best = moved;
    }
    first += count;
  }
  return best;
}

/// The better of the two points. If both are bad, as when a large covariate overflows, the first good one on
/// the way from the given one to 0, or else a neighbour.
Vector good_start(FlatModel& model, const SmoothFunction& function, const Slope& slope,
                  const std::vector<double>& given, const std::vector<double>& rough) {
  const auto vector_of = [](const std::vector<double>& x) { return Vector::Map(x.data(), std::ssize(x)); };
  Vector gradient(given.size());
  const double value = function.value(vector_of(given), gradient);
  const std::string error = slope.error();
  if (!rough.empty() && function.value(vector_of(rough), gradient) > value) return vector_of(rough);
  if (value > -infinity) return vector_of(given);
  for (const double shrink : {1e-1, 1e-2, 1e-4, 1e-8, 0.0}) {
    if (function.value(shrink * vector_of(given), gradient) > -infinity) return shrink * vector_of(given);
  }
  if (const std::optional<Vector> moved = best_neighbour(model, function, vector_of(given))) return *moved;
  return at_place("the objective cannot be computed at the starting values",
                  [&]() -> Vector { throw Error(error + describe_bad_row(model, given)); });
}

std::string message_for(const Maximum& found, const std::vector<std::string>& names) {
  constexpr std::size_t most_names = 10;
  std::vector<std::string> involved;
  for (const Index i : found.involved) involved.push_back(names[i]);
  if (involved.size() > most_names) {
    involved[most_names - 1] = fmt::format("{} more", involved.size() - most_names + 1);
    involved.resize(most_names);
  }
  const std::string list = fmt::to_string(fmt::join(involved, ", "));
  switch (found.verdict) {
    case Verdict::singular: return "the Hessian is singular: the objective does not determine " + list;
    case Verdict::levels_off:
      return "the Hessian tends to a singular one: the objective levels off in " + list +
             ", as when an estimate runs to infinity or to the edge of its constraint";
    case Verdict::still_rises:
      return "the objective still rises in " + list +
             ": it has no maximum, or has one at a kink or an edge that several parameters share";
    default: return list.empty() ? "" : "the maximum is at a kink or an edge in " + list;
  }
}

/// The ends of the range that one element of a parameter lies in.
std::pair<double, double> range_of(const Part& part, std::int64_t element) {
  const Constraint& set = constraint_named(part.parameter.constraint);
  if (set.event_rank < 2 || set.joint == nullptr) return {set.low, set.high};
  const std::int64_t n = part.value.shape().back();
  const double bound = set.joint == is_correlation_factor ? 1 : infinity;
  return {element % n == element / n % n ? 0 : -bound, bound};
}

/// The end of an interval that reaches this far from the estimate, to first order, on a scale where the range
/// has no ends: that of the logarithm for one end, and of the logit for two.
double interval_end(double estimate, double reach, std::pair<double, double> range) {
  const double below = estimate - range.first, above = range.second - estimate;
  if (reach == 0 || std::isinf(below)) return estimate + reach;
  if (std::isinf(above)) return range.first + below * std::exp(reach / below);
  return range.first + (below + above) / (1 + above / below * std::exp(-reach / below - reach / above));
}

/// The covariance of the parameters' elements, by the delta method.
Matrix covariance_of(FlatModel& model, const Maximum& found) {
  const Matrix slopes = Columns(model, model.each(&Part::value))(found.x);
  if (found.spread.size() == 0) return Matrix::Constant(slopes.cols(), slopes.cols(), not_a_number);
  Matrix spread = product(slopes.transpose(), found.spread);
  for (Index i = 0; i < spread.rows(); ++i) {
    const auto moves_it = [&](Index coordinate) { return slopes(coordinate, i) != 0; };
    if (std::ranges::any_of(found.involved, moves_it)) spread.row(i).setConstant(not_a_number);
  }
  return product(spread, spread.transpose());
}

std::vector<Estimate> estimates_of(FlatModel& model, const Vector& point, const Vector& errors,
                                   double level) {
  const double z = -ndtri(Expr((1 - level) / 2)).eval().item<double>();
  const Feeds values = model.constrain({point.data(), model.names().size()});
  std::vector<Estimate> estimates;
  const double* error = errors.data();
  for (const Part& part : model.parts()) {
    const Tensor& value = values[estimates.size()].value;
    std::vector<double> standard_error, low, high;
    for (const double estimate : value.to_vector<double>()) {
      const std::pair<double, double> range = range_of(part, std::ssize(low));
      low.push_back(interval_end(estimate, -z * *error, range));
      high.push_back(interval_end(estimate, z * *error, range));
      standard_error.push_back(*error++);
    }
    const Shape& shape = value.shape();
    estimates.push_back({part.parameter.name, value, {standard_error, shape}, {low, shape}, {high, shape}});
  }
  return estimates;
}

}  // namespace

Fit fit(const Program& program, const Expr& objective, const Feeds& feeds, const FitOptions& options) {
  if (!(options.level > 0 && options.level < 1))
    fail("the level is {}, expected above 0 and below 1", options.level);
  std::int64_t numbers = 0;
  for (const Parameter& parameter : program.parameters())
    numbers += parameter.trainable ? parameter.value.shape().size() : 0;
  if (numbers > most_numbers)
    fail("the parameters have {} elements, and a fit takes at most {}", numbers, most_numbers);

  FlatModel model(program, objective, feeds, options.executor);
  const std::size_t dim = model.dim();
  Slope slope(model, model.objective());
  Columns second_slopes(model, gradients(model.objective(), model.each(&Part::free)));
  const auto value = [&](const Vector& x, Vector& gradient) {
    return slope({x.data(), dim}, {gradient.data(), dim});
  };
  const SmoothFunction function{value, std::ref(second_slopes), [&] { return slope.was_impossible(); }};
  const std::vector<double> given = model.unconstrain();
  const std::vector<double> rough = rough_point(model, program, objective, feeds, options);
  Maximum found = maximize(function, good_start(model, function, slope, given, rough));
  if (found.verdict != Verdict::maximum) found = with_corners_held(function, found);

  const Matrix covariance = covariance_of(model, found);
  return {.converged = found.verdict == Verdict::maximum,
          .message = message_for(found, model.names()),
          .objective = found.value,
          .level = options.level,
          .estimates = estimates_of(model, found.x, covariance.diagonal().cwiseSqrt(), options.level),
          .covariance = Tensor::view(covariance.data(), {covariance.rows(), covariance.cols()}).clone()};
}

const Estimate& Fit::operator[](std::string_view name) const {
  const auto found = std::ranges::find(estimates, name, &Estimate::name);
  if (found == estimates.end()) fail("no parameter '{}' was fitted", name);
  return *found;
}

std::string to_string(const Fit& fit) {
  std::vector<std::pair<std::string, std::string>> lines{
      {"parameter",
       fmt::format("{:>14}{:>14}{:>14}{:>14}", "estimate", "std. error",
                   fmt::format("{:g}% low", 100 * fit.level), fmt::format("{:g}% high", 100 * fit.level))}};
  for (const Estimate& estimate : fit.estimates) {
    const std::size_t first = lines.size();
    for (const std::string& name : element_names(estimate.name, estimate.value.shape()))
      lines.emplace_back(name, "");
    for (const Tensor* column : {&estimate.value, &estimate.standard_error, &estimate.low, &estimate.high}) {
      std::size_t line = first;
      for (const double number : column->to_vector<double>())
        lines[line++].second += fmt::format("{:>14.6g}", std::isnan(number) ? not_a_number : number);
    }
  }
  std::size_t width = 0;
  for (const auto& line : lines) width = std::max(width, line.first.size());
  std::string text;
  for (const auto& [name, numbers] : lines) text += fmt::format("{:{}}{}\n", name, width, numbers);
  text += fmt::format("\nlog-likelihood {:.10g}, {}converged", fit.objective, fit.converged ? "" : "not ");
  return text + (fit.converged && !fit.message.empty() ? "; " + fit.message : "") + "\n";
}

}  // namespace variate
