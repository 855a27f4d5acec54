#include "variate/fit/log_density.h"

#include "variate/core/fail.h"
#include "variate/fit/flat_model.h"

namespace variate {
namespace {

Expr with_log_jacobians(const FlatModel& model) {
  Expr total = model.objective();
  for (const FlatModel::Part& part : model.parts()) {
    const bool is_transformed = !same_node(part.value, part.free);
    if (is_transformed) total = total + sum(part.onto.forward_log_det_jacobian(part.free));
  }
  return total;
}

}  // namespace

struct LogDensity::State {
  explicit State(FlatModel flat) : model(std::move(flat)), slope(model, with_log_jacobians(model)) {}

  FlatModel model;
  Slope slope;
  bool sizes_fit = true;
};

LogDensity::LogDensity(const Program& program, const Expr& log_density, const Feeds& feeds, Executor executor)
    : state_(std::make_unique<State>(FlatModel(program, log_density, feeds, std::move(executor)))) {}
LogDensity::LogDensity(LogDensity&&) noexcept = default;
LogDensity& LogDensity::operator=(LogDensity&&) noexcept = default;
LogDensity::~LogDensity() = default;

std::int64_t LogDensity::dim() const { return state_->model.dim(); }
const std::vector<std::string>& LogDensity::names() const { return state_->model.names(); }

LogDensity::Result LogDensity::value_and_gradient(std::span<const double> point,
                                                  std::span<double> gradient) noexcept {
  state_->sizes_fit = std::ssize(point) == dim() && std::ssize(gradient) == dim();
  if (!state_->sizes_fit) return {-infinity, Status::bad_index};
  const double value = state_->slope(point, gradient);
  return {value, state_->slope.status()};
}

std::string LogDensity::error() const {
  if (!state_->sizes_fit) return fmt::format("the point and the gradient must each have {} numbers", dim());
  return state_->slope.error();
}

Feeds LogDensity::constrain(std::span<const double> point) { return state_->model.constrain(point); }

std::vector<double> LogDensity::unconstrain(const Feeds& values) const {
  return state_->model.unconstrain(values);
}

}  // namespace variate
