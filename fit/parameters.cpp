#include "variate/fit/parameters.h"

#include <map>
#include <mutex>

#include "variate/core/fail.h"
#include "variate/distributions/constraint.h"
#include "variate/ops/checks.h"
#include "variate/ops/patterns.h"

namespace variate {
namespace {

std::string place_of(const std::string& name) { return fmt::format("parameter '{}'", name); }

/// Only the checks are computed.
void expect_in(const std::string& constraint, const Expr& value, const std::string& subject) {
  const Expr checked = checked_in(constraint, value, subject);
  if (!same_node(checked, value)) after(true, {checked}).eval();
}

}  // namespace

Expr create_parameter(const std::string& name, const Shape& shape, DType dtype,
                      const std::optional<Initializer>& initializer, const std::string& constraint) {
  const auto usual = [&] {
    return constraint == real.name && is_float(dtype) ? Initializer::xavier_uniform()
                                                      : Initializer::centre(constraint);
  };
  const std::string own_name = name.empty() ? unique_name("parameter") : name;
  return declare_parameter(at_place(place_of(own_name), [&] {
    return make_parameter(own_name, shape, dtype, initializer ? *initializer : usual(), constraint);
  }));
}

std::string unique_name(const std::string& prefix) {
  static std::mutex mutex;
  static std::map<std::string, std::int64_t> counts;
  const std::lock_guard lock(mutex);
  return fmt::format("{}_{}", prefix, counts[prefix]++);
}

Parameter make_parameter(const std::string& name, const Shape& shape, DType dtype,
                         const Initializer& initializer, const std::string& constraint) {
  if (shape.size() == dynamic) fail("the shape is {}, expected no -1", shape);
  if (const int rank = constraint_named(constraint).event_rank; shape.rank() < rank)
    fail("the shape is {}, but '{}' is a set of {}", shape, constraint, rank == 1 ? "vectors" : "matrices");
  Parameter parameter{
      .name = name, .value = {}, .initial = initializer(shape, dtype), .constraint = constraint};
  if (const Expr& initial = parameter.initial; initial.dtype() != dtype || initial.shape() != shape)
    fail("the initializer gives {}{}, expected {}{}", initial.dtype(), initial.shape(), dtype, shape);
  if (initial_numbers(parameter) != nullptr) {
    expect_in(constraint, parameter.initial, "the initial value");
  } else {
    parameter.initial = checked_in(constraint, parameter.initial, place_of(name) + ": the initial value");
  }
  return parameter;
}

Tensor value_for(const Parameter& parameter, const Tensor& value) {
  return at_place(place_of(parameter.name), [&] {
    if (value.shape() != parameter.value.shape())
      fail("the value has shape {}, expected {}", value.shape(), parameter.value.shape());
    Tensor typed = value.to(parameter.value.dtype());
    if (parameter.constraint != real.name) expect_in(parameter.constraint, typed, "the value");
    return typed;
  });
}

Expr checked_in(const std::string& constraint, const Expr& value, const std::string& subject) {
  const Constraint& set = constraint_named(constraint);
  if (&set == &real) return value;
  const Expr x = as_real(value);
  Exprs checks{require(set.in_range(x), x, subject, set.expected)};
  if (set.joint != nullptr) checks.push_back(require(set.joint(x), x, subject, set.joint_expected));
  return after(value, checks);
}

const Tensor* initial_numbers(const Parameter& parameter) {
  const Expr& initial = parameter.initial;
  return constant_value(is_broadcast_to(initial) ? initial->args[0] : initial);
}

}  // namespace variate
