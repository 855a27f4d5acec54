#include "variate/distributions/argument.h"

#include <fmt/ranges.h>

#include <array>
#include <atomic>
#include <variant>

#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/core/primitives.h"
#include "variate/distributions/distribution.h"
#include "variate/distributions/transform.h"

namespace variate {
namespace {

struct NumberedFunction {
  TensorFunction function;
  std::uint64_t id;
};

}  // namespace

struct Argument::Held {
  template <class T>
  static std::shared_ptr<const Held> of(T value) {
    return std::make_shared<const Held>(Held{std::move(value)});
  }

  std::variant<Expr, Distribution, Transform, std::vector<Transform>, DType, NumberedFunction> value;
  static constexpr std::array kinds{"a tensor", "a distribution", "a transform", "a list of transforms",
                                    "a dtype",  "a function"};
};

Argument::Argument(Expr tensor) : held_(tensor.defined() ? Held::of(std::move(tensor)) : nullptr) {}
Argument::Argument(const Shape& shape)
    : Argument(literal(std::vector<std::int64_t>(shape.begin(), shape.end()))) {}
Argument::Argument(DType dtype) : held_(Held::of(dtype)) {}
Argument::Argument(const Distribution& distribution) : held_(Held::of(distribution)) {}
Argument::Argument(const Transform& transform) : held_(Held::of(transform)) {}
Argument::Argument(std::vector<Transform> transforms) : held_(Held::of(std::move(transforms))) {}

Argument Argument::of_function(TensorFunction function) {
  static std::atomic<std::uint64_t> count = 0;
  Argument argument;
  argument.held_ = Held::of(NumberedFunction{std::move(function), count++});
  return argument;
}

Argument Argument::list(const std::vector<Argument>& items) {
  std::vector<Transform> transforms;
  transforms.reserve(items.size());
  for (const Argument& item : items) transforms.push_back(item.transform());
  return transforms;
}

bool Argument::is_tensor() const { return is_set() && std::holds_alternative<Expr>(held_->value); }
bool Argument::is_distribution() const {
  return is_set() && std::holds_alternative<Distribution>(held_->value);
}
bool Argument::is_transform() const { return is_set() && std::holds_alternative<Transform>(held_->value); }
std::string_view Argument::kind() const { return is_set() ? Held::kinds[held_->value.index()] : "nothing"; }

template <class T>
const T& Argument::get(std::string_view expected) const {
  const T* value = is_set() ? std::get_if<T>(&held_->value) : nullptr;
  if (value == nullptr) fail("got {}, expected {}", kind(), expected);
  return *value;
}

const Expr& Argument::tensor() const { return get<Expr>("a tensor"); }
const Distribution& Argument::distribution() const { return get<Distribution>("a distribution"); }
const Transform& Argument::transform() const { return get<Transform>("a transform"); }
DType Argument::dtype() const { return get<DType>("a dtype"); }
const TensorFunction& Argument::function() const { return get<NumberedFunction>("a function").function; }
std::uint64_t Argument::function_id() const { return get<NumberedFunction>("a function").id; }

std::vector<Transform> Argument::transforms() const {
  if (is_transform()) return {transform()};
  // A program file's `[]` reads as an array of no numbers.
  if (is_tensor() && tensor().shape() == Shape{0}) return {};
  return get<std::vector<Transform>>("a list of transforms");
}

std::int64_t Argument::integer() const {
  const Tensor* value = constant_value(get<Expr>("a whole number"));
  if (value == nullptr || value->size() != 1) fail("got a tensor, expected one constant whole number");
  return value->item<std::int64_t>();
}

Shape Argument::shape() const {
  const Tensor* value = constant_value(get<Expr>("a list of whole numbers"));
  if (value == nullptr || value->shape().rank() > 1)
    fail("got a tensor, expected a constant list of whole numbers");
  return value->to_vector<std::int64_t>();
}

CallArgument::CallArgument(std::initializer_list<Transform> transforms) : value(std::vector(transforms)) {}

Arguments Arguments::of(std::initializer_list<const CallArgument*> given) {
  Arguments arguments;
  for (const CallArgument* argument : given) {
    if (argument->name != nullptr) {
      arguments.named.push_back({argument->name, argument->value});
    } else {
      arguments.positional.push_back(argument->value);
    }
  }
  while (!arguments.positional.empty() && !arguments.positional.back().is_set())
    arguments.positional.pop_back();
  return arguments;
}

std::vector<Argument> Arguments::matched_to(const std::vector<std::string>& params) const {
  if (positional.size() > params.size()) {
    fail("got {} arguments, expected {} ({})", positional.size(), params.size(), fmt::join(params, ", "));
  }
  std::vector<Argument> matched = positional;
  matched.resize(params.size());
  for (const auto& [name, value] : named) {
    const auto param = std::find(params.begin(), params.end(), name);
    if (param == params.end()) fail_unknown("argument", name, params);
    Argument& slot = matched[param - params.begin()];
    if (slot.is_set()) fail("argument '{}' is given twice", name);
    slot = value;
  }
  return matched;
}

}  // namespace variate
