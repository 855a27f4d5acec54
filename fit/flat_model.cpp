#include "variate/fit/flat_model.h"

#include <cmath>

#include "variate/core/autodiff.h"
#include "variate/core/fail.h"
#include "variate/executor/scope.h"
#include "variate/fit/in_float64.h"
#include "variate/fit/parameters.h"

namespace variate {
namespace {

const Feed* find_feed(const Feeds& feeds, const std::string& parameter) {
  const auto found = std::ranges::find(feeds, parameter, &Feed::name);
  if (found == feeds.end()) return nullptr;
  if (found->on_device) fail("parameter '{}': the value is on a GPU, expected one on the host", parameter);
  return &*found;
}

bool is_finite(double number) { return std::isfinite(number); }

/// Views of one stretch of `numbers` after another, in the shapes of `like`.
std::vector<Tensor> stretches_of(double* numbers, const Exprs& like) {
  std::vector<Tensor> tensors;
  for (const Expr& value : like) numbers += tensors.emplace_back(Tensor::view(numbers, value.shape())).size();
  return tensors;
}

/// The numbers that a part's transform maps to `value`.
std::vector<double> free_numbers(const FlatModel::Part& part, const Tensor& value) {
  const Tensor wide = value_for(part.parameter, value).to(DType::float64);
  std::vector<double> numbers = part.onto.inverse(wide).eval().to_vector<double>();
  if (!std::ranges::all_of(numbers, is_finite)) {
    fail("parameter '{}': the value is on the edge of the set '{}', expected one inside it",
         part.parameter.name, part.parameter.constraint);
  }
  return numbers;
}

}  // namespace

std::vector<std::string> element_names(const std::string& name, const Shape& shape) {
  std::vector<std::string> names;
  names.reserve(shape.size());
  for (std::int64_t i = 0; i < shape.size(); ++i)
    names.push_back(shape.empty() ? name : name + to_string(unravel(i, shape)));
  return names;
}

FlatModel::FlatModel(const Program& program, const Expr& objective, const Feeds& feeds, Executor executor)
    : program_(program.clone(/*for_test=*/true)),
      executor_(std::move(executor)),
      generator_{program.seed().value_or(executor_.generator().seed), executor_.generator().run},
      data_(feeds) {
  if (!is_float(objective.dtype())) fail("the objective is {}, expected a float", objective.dtype());
  NodeMap<Expr> values;
  for (const Parameter& parameter : program.parameters()) {
    std::erase_if(data_, [&](const Feed& feed) { return feed.name == parameter.name; });
    const Tensor present = value_for(parameter, present_value(parameter, feeds)).clone();
    (parameter.trainable ? starts_ : data_).emplace_back(parameter.name, present);
    if (!parameter.trainable) continue;
    at_place(fmt::format("parameter '{}'", parameter.name), [&] {
      if (!is_float(parameter.value.dtype()))
        fail("it is {}, expected a float or one that is not trainable", parameter.value.dtype());
      const Transform onto = constraint_named(parameter.constraint).onto();
      const Expr free = add_input(onto.inverse(cast(parameter.value, DType::float64)).shape());
      const Expr value = values[parameter.value.node()] = onto.forward(free);
      parts_.push_back({parameter, onto, free, value, cast(value, parameter.value.dtype())});
      std::ranges::move(element_names(parameter.name, free.shape()), std::back_inserter(names_));
    });
  }
  if (dim() == 0) fail("the program has no trainable parameters");
  objective_ = sum(in_float64(objective, values));
}

Tensor FlatModel::present_value(const Parameter& parameter, const Feeds& feeds) {
  const Feed* feed = find_feed(feeds, parameter.name);
  if (feed != nullptr) return feed->value;
  if (global_scope().has(parameter.name)) return global_scope().get(parameter.name);
  return executor_.run(program_, {}, {parameter.initial}, generator_)[0];
}

Exprs FlatModel::each(Expr Part::*member) const {
  Exprs values;
  for (const Part& part : parts_) values.push_back(part.*member);
  return values;
}

std::vector<double> FlatModel::unconstrain(const Feeds& values) const {
  for (const Feed& value : values) {
    if (!program_.parameter(value.name).trainable) fail("parameter '{}' is not trainable", value.name);
  }
  std::vector<double> point;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    const Feed* given = find_feed(values, part.parameter.name);
    const Tensor& value = (given != nullptr ? *given : starts_[i]).value;
    std::ranges::copy(free_numbers(part, value), std::back_inserter(point));
  }
  return point;
}

Feeds FlatModel::constrain(std::span<const double> point) {
  if (std::ssize(point) != dim()) fail("the point has {} numbers, expected {}", point.size(), dim());
  std::vector<double> copy(point.begin(), point.end());
  const std::vector<Tensor> values =
      executor_.run(program_, feeds_from(copy.data(), each(&Part::free)), each(&Part::rounded), generator_);
  Feeds named;
  for (std::size_t i = 0; i < parts_.size(); ++i) named.emplace_back(parts_[i].parameter.name, values[i]);
  return named;
}

Tensor FlatModel::evaluate(const Expr& value, std::span<const double> point) {
  std::vector<double> copy(point.begin(), point.end());
  Feeds feeds = feeds_from(copy.data(), each(&Part::free));
  feeds.insert(feeds.end(), data_.begin(), data_.end());
  return executor_.run(program_, feeds, {value}, generator_)[0];
}

Expr FlatModel::add_input(const Shape& shape) {
  return program_.add_input(fmt::format("<flat {}>", program_.inputs().size()), shape, DType::float64);
}

Exprs FlatModel::add_inputs(const Exprs& like) {
  Exprs inputs;
  for (const Expr& value : like) inputs.push_back(add_input(value.shape()));
  return inputs;
}

Feeds FlatModel::feeds_from(double* numbers, const Exprs& inputs) {
  Feeds feeds;
  for (const Tensor& view : stretches_of(numbers, inputs))
    feeds.emplace_back(inputs[feeds.size()]->attrs.text("name"), view);
  return feeds;
}

Function FlatModel::compile(const Exprs& fetches, double* point, double* results, const Feeds& more) {
  Feeds feeds = data_;
  for (const Feeds& others : {feeds_from(point, each(&Part::free)), more})
    feeds.insert(feeds.end(), others.begin(), others.end());
  return executor_.compile(program_, feeds, fetches, stretches_of(results, fetches));
}

Slope::Slope(FlatModel& model, const Expr& target)
    : names_(model.names()),
      generator_(model.generator()),
      point_(model.dim()),
      results_(1 + model.dim()),
      function_(model.compile(joined({target}, gradients(target, model.each(&FlatModel::Part::free))),
                              point_.data(), results_.data())) {}

double Slope::operator()(std::span<const double> point, std::span<double> gradient) noexcept {
  std::ranges::copy(point, point_.begin());
  status_ = function_.try_run(generator_);
  if (status_ == Status::ok && !std::ranges::all_of(results_, is_finite)) status_ = Status::bad_value;
  if (status_ != Status::ok) {
    std::ranges::fill(gradient, 0);
    return -infinity;
  }
  std::copy(results_.begin() + 1, results_.end(), gradient.begin());
  return results_[0];
}

bool Slope::was_impossible() const { return results_[0] == -infinity && function_.error().empty(); }

std::string Slope::error() const {
  std::string failed_check = function_.error();
  if (status_ == Status::ok || !failed_check.empty()) return failed_check;
  const std::size_t bad = std::ranges::find_if_not(results_, is_finite) - results_.begin();
  if (bad == 0) return fmt::format("the value is {}", std::isnan(results_[0]) ? not_a_number : results_[0]);
  return fmt::format("the slope in {} is {}", names_[bad - 1], results_[bad]);
}

}  // namespace variate
