// Matching arguments to a parameter table, and converting them. parameter_checks.cpp checks their values.

#include "variate/distributions/binding.h"

#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/distributions/derivation.h"
#include "variate/distributions/transform.h"

namespace variate {
namespace {

using Slot = ParamSpec::Slot;

thread_local Validation default_validation = Validation::error;

/// Moves the options out of `named` and into `options`.
Options take_options(NamedArguments& named, Options options) {
  std::erase_if(named, [&](const NamedArgument& given) {
    return at_place(given.name, [&] {
      if (given.name == "validate_args") {
        options.validation = given.value.integer() != 0 ? Validation::error : Validation::nan;
      } else if (given.name == "dtype") {
        options.dtype = given.value.dtype();
        if (!is_float(*options.dtype)) fail("got {}, expected float32 or float64", *options.dtype);
      } else if (given.name == "seed") {
        options.seed = given.value.integer();
        options.draws = std::make_shared<std::atomic<std::uint64_t>>(0);
      } else {
        return false;
      }
      return true;
    });
  });
  return options;
}

/// The positions [first, last) of a parameter and its alternatives.
std::pair<std::size_t, std::size_t> alternatives(const Schema& schema, std::size_t param) {
  std::size_t first = param, last = param + 1;
  while (schema.params[first].need == Need::instead) --first;
  while (last < schema.params.size() && schema.params[last].need == Need::instead) ++last;
  return {first, last};
}

bool has_any_alternative(const Schema& schema, const std::vector<Argument>& arguments, std::size_t param) {
  const auto [first, last] = alternatives(schema, param);
  return std::any_of(arguments.data() + first, arguments.data() + last, std::mem_fn(&Argument::is_set));
}

/// The argument as its kind of parameter holds it. A distribution or a transform takes on `validation`.
Argument normalised(const Argument& argument, const ParamSpec& param, Validation validation) {
  const auto adopted = [&](const auto& part) {
    part.binding().law();
    return validation == Validation::error ? part : part.with(validation);
  };
  switch (param.kind) {
    case Slot::tensor:
      if (param.constraint.takes_scalar && argument.tensor().rank() == 0)
        return unsqueeze(argument.tensor(), 0);
      if (argument.tensor().rank() < param.constraint.event_rank) {
        fail("the shape is {}, expected a rank of {} or more", argument.tensor().shape(),
             param.constraint.event_rank);
      }
      return argument;
    case Slot::distribution: return adopted(argument.distribution());
    case Slot::transform: return adopted(argument.transform());
    case Slot::transforms: {
      std::vector<Transform> transforms = argument.transforms();
      for (Transform& transform : transforms) transform = adopted(transform);
      return transforms;
    }
    case Slot::integer: return Tensor(argument.integer()).item<std::int32_t>();
    case Slot::shape: return argument.shape();
    default: argument.function(); return argument;
  }
}

void assign(void* member, Slot kind, const Argument& argument) {
  const auto store = [&]<class T>(const T& value) { *static_cast<T*>(member) = value; };
  switch (kind) {
    case Slot::tensor: return store(argument.tensor());
    case Slot::distribution: return store(argument.distribution());
    case Slot::transform: return store(argument.transform());
    case Slot::transforms: return store(argument.transforms());
    case Slot::integer: return store(static_cast<int>(argument.integer()));
    case Slot::shape: return store(argument.shape());
    case Slot::function: return store(argument.function());
  }
}

/// A key has a pair of parentheses for each distribution or transform in it. Methods recurse through them
/// all.
void check_nesting(std::string_view key) {
  constexpr int deepest = 32, most_parts = 10'000;
  int depth = 0, parts = 0;
  for (const char c : key) {
    if (c == ')') --depth;
    if (c != '(') continue;
    if (++depth > deepest) fail("distributions and transforms nest more than {} deep", deepest);
    if (++parts > most_parts) fail("it is made of more than {} distributions and transforms", most_parts);
  }
}

}  // namespace

UncheckedScope::UncheckedScope() : outer_(std::exchange(default_validation, Validation::none)) {}
UncheckedScope::~UncheckedScope() { default_validation = outer_; }

Binding::Binding(const Schema& schema, const Arguments& arguments) : schema_(&schema) {
  at_place(schema.name, [&] {
    Arguments own = arguments;
    options_ = take_options(own.named, {default_validation});
    given_ = own.matched_to(names_of(schema.params));
    bind();
  });
}

Binding::Binding(const Schema& schema, std::vector<Argument> arguments, Options options)
    : schema_(&schema), given_(std::move(arguments)), options_(std::move(options)) {
  bind();
}

Binding Binding::with(const NamedArguments& overrides) const {
  return at_place(schema_->name, [&] {
    Arguments changes{{}, overrides};
    const Options options = take_options(changes.named, options_);
    std::vector<Argument> merged = changes.matched_to(names_of(schema_->params));
    const std::vector<Argument> changed = merged;
    for (std::size_t i = 0; i < merged.size(); ++i) {
      if (!has_any_alternative(*schema_, changed, i)) merged[i] = given_[i];
    }
    return Binding(*schema_, std::move(merged), options);
  });
}

Binding Binding::with(Validation validation) const {
  Options options = options_;
  options.validation = validation;
  return {*schema_, given_, options};
}

void Binding::bind() {
  arguments_ = given_;
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (!arguments_[i].is_set()) continue;
    const ParamSpec& param = schema_->params[i];
    for (std::size_t other = alternatives(*schema_, i).first; other < i; ++other) {
      if (arguments_[other].is_set())
        fail("got both '{}' and '{}', expected one", schema_->params[other].name, param.name);
    }
    arguments_[i] =
        at_place(param.name, [&] { return normalised(arguments_[i], param, options_.validation); });
  }
  for (const Binding* part : parts()) {
    checks_ = joined(checks_, part->checks_);
    if (options_.seed) continue;
    options_.seed = part->options_.seed;
    options_.draws = part->options_.draws;
  }
  find_type();
  find_key();
  if (!missing().empty()) return;
  make_law();
  make_checks();
}

void Binding::find_type() {
  Exprs typed;
  if (options_.dtype) typed.push_back(cast(0, *options_.dtype));
  for (const Binding* part : parts()) typed.push_back(part->like_);
  const auto is_tensor = [&](std::size_t i) {
    return schema_->params[i].kind == Slot::tensor && arguments_[i].is_set();
  };
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (is_tensor(i)) typed.push_back(arguments_[i].tensor());
  }
  const Type type = common_real_type(typed);

  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (!is_tensor(i)) continue;
    const ParamSpec& param = schema_->params[i];
    arguments_[i] = with_type_of(arguments_[i].tensor(), type);
    const Expr batch = sum_event(arguments_[i].tensor(), param.constraint.event_rank);
    if (like_.defined()) at_place(param.name, [&] { broadcast(like_.shape(), batch.shape()); });
    like_ = like_.defined() ? widened(like_, batch) : batch;
  }
  if (!like_.defined()) like_ = with_type_of(0.0, type);
}

void Binding::find_key() {
  key_ = fmt::format("{}(", schema_->name);
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    const Argument& argument = arguments_[i];
    const ParamSpec& param = schema_->params[i];
    if (!argument.is_set()) continue;
    key_ += param.name;
    if (param.kind == Slot::tensor) tensors_.push_back(argument.tensor());
    if (param.kind == Slot::integer || param.kind == Slot::shape) key_ += to_string(argument.shape());
    if (param.kind == Slot::function) key_ += fmt::format("#{}", argument.function_id());
    key_ += ' ';
  }
  for (const Binding* part : parts()) {
    key_ += part->key_;
    tensors_ = joined(std::move(tensors_), part->tensors_);
  }
  key_ += ')';
  check_nesting(key_);
}

void Binding::make_law() {
  law_ = schema_->make();
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (arguments_[i].is_set())
      assign(schema_->member(law_.get(), i), schema_->params[i].kind, arguments_[i]);
  }
  if (schema_->prepare != nullptr) schema_->prepare(law_.get());
}

std::string Binding::missing() const {
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (schema_->params[i].need != Need::required || has_any_alternative(*schema_, arguments_, i)) continue;
    const auto [first, last] = alternatives(*schema_, i);
    std::string names = fmt::format("'{}'", schema_->params[first].name);
    for (std::size_t other = first + 1; other < last; ++other)
      names += fmt::format(" or '{}'", schema_->params[other].name);
    return names;
  }
  return {};
}

const void* Binding::law() const {
  if (!is_complete()) fail("{}: parameter {} is missing", schema_->name, missing());
  return law_.get();
}

Type Binding::type_with(Exprs values) const {
  values.push_back(like_);
  return at_place(schema_->name, [&] { return common_real_type(values); });
}

std::size_t Binding::index_of(std::string_view name) const {
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (schema_->params[i].name == name) return i;
  }
  fail("{}: {}", schema_->name, unknown_name("parameter", name, names_of(schema_->params)));
}

const Argument& Binding::argument(std::string_view name) const { return arguments_[index_of(name)]; }

NamedArguments Binding::arguments() const {
  NamedArguments named;
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (arguments_[i].is_set()) named.push_back({schema_->params[i].name, arguments_[i]});
  }
  return named;
}

std::vector<Transform> Binding::transforms() const {
  std::vector<Transform> all;
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    const Slot kind = schema_->params[i].kind;
    if (!arguments_[i].is_set() || (kind != Slot::transform && kind != Slot::transforms)) continue;
    for (const Transform& transform : arguments_[i].transforms()) all.push_back(transform);
  }
  return all;
}

std::vector<const Binding*> Binding::parts() const {
  std::vector<const Binding*> parts;
  for (const Argument& argument : arguments_) {
    if (argument.is_distribution()) parts.push_back(&argument.distribution().binding());
  }
  for (const Transform& transform : transforms()) parts.push_back(&transform.binding());
  return parts;
}

}  // namespace variate
