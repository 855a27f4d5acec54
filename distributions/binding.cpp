#include "variate/distributions/binding.h"

#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/distributions/distribution.h"
#include "variate/distributions/transform.h"
#include "variate/ops/checks.h"

namespace variate {
namespace {

using Slot = ParamSpec::Slot;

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

std::vector<Argument> match(const Schema& schema, const Arguments& arguments) {
  return arguments.matched_to(names_of(schema.params));
}

/// The positions [first, last) of a parameter and its alternatives.
std::pair<std::size_t, std::size_t> alternatives(const Schema& schema, std::size_t param) {
  std::size_t first = param, last = param + 1;
  while (schema.params[first].need == Need::instead) --first;
  while (last < schema.params.size() && schema.params[last].need == Need::instead) ++last;
  return {first, last};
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

Binding::Binding(const Schema& schema, const Arguments& arguments) : schema_(&schema) {
  at_place(schema.name, [&] {
    Arguments own = arguments;
    options_ = take_options(own.named, {});
    given_ = match(schema, own);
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
    std::vector<Argument> merged = match(*schema_, changes);
    const std::vector<Argument> changed = merged;
    for (std::size_t i = 0; i < merged.size(); ++i) {
      const auto [first, last] = alternatives(*schema_, i);
      if (std::none_of(changed.data() + first, changed.data() + last, std::mem_fn(&Argument::is_set))) {
        merged[i] = given_[i];
      }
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
  Exprs typed{options_.dtype ? cast(0, *options_.dtype) : Expr(0.0)};
  for (const Binding* part : parts()) typed.push_back(part->like_);
  const auto is_tensor = [&](std::size_t i) {
    return schema_->params[i].kind == Slot::tensor && arguments_[i].is_set();
  };
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (is_tensor(i)) typed.push_back(arguments_[i].tensor());
  }
  const Type type = common_real_type(typed);

  like_ = with_type_of(0.0, type);
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (!is_tensor(i)) continue;
    const ParamSpec& param = schema_->params[i];
    arguments_[i] = with_type_of(arguments_[i].tensor(), type);
    const Expr batch = sum_event(arguments_[i].tensor(), param.constraint.event_rank);
    at_place(param.name, [&] { broadcast(like_.shape(), batch.shape()); });
    like_ = widened(like_, batch);
  }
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

Conditions Binding::conditions() const {
  Conditions all;
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    const ParamSpec& param = schema_->params[i];
    if (param.kind != Slot::tensor || !arguments_[i].is_set()) continue;
    const Constraint& constraint = param.constraint;
    const Expr& x = arguments_[i].tensor();
    all.push_back({param.name, constraint.in_range(x), constraint.expected});
    if (constraint.joint == nullptr) continue;
    all.push_back(
        {param.name, at_place(param.name, [&] { return constraint.joint(x); }), constraint.joint_expected});
  }
  if (is_complete() && schema_->conditions != nullptr) {
    for (const Condition& condition : schema_->conditions(law_.get())) all.push_back(condition);
  }
  return all;
}

std::map<std::string, Expr> Binding::masks() const {
  std::map<std::string, Expr> masks;
  for (const Condition& condition : conditions()) {
    const std::size_t i = index_of(condition.param);
    const Expr holds =
        all_event(widened(condition.holds, arguments_[i].tensor()), schema_->params[i].constraint.event_rank);
    Expr& mask = masks[condition.param];
    mask = mask.defined() ? mask && holds : holds;
  }
  return masks;
}

void Binding::make_checks() {
  if (options_.validation == Validation::error) {
    for (const Condition& condition : conditions()) {
      const std::string subject = fmt::format("{}: {}", schema_->name, condition.param);
      checks_.push_back(
          require(condition.holds, argument(condition.param).tensor(), subject, condition.expected));
    }
  } else if (options_.validation == Validation::nan) {
    for (const auto& [name, mask] : masks()) valid_ = valid_.defined() ? valid_ && mask : mask;
  }
}

Expr Binding::checked(const Expr& result, int event_rank) const {
  if (!valid_.defined()) return after(result, checks_);
  const Expr valid = per_event(valid_, event_rank);
  // A factor, where a choice would give the gradient 0 and not NaN. Positions have no NaN, and get -1.
  const Expr marked =
      is_float(result.dtype()) ? result * where(valid, 1.0, not_a_number) : where(valid, result, -1);
  return after(with_notes_of(marked, result), checks_);
}

std::string Binding::missing() const {
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (schema_->params[i].need != Need::required) continue;
    const auto [first, last] = alternatives(*schema_, i);
    if (std::any_of(arguments_.data() + first, arguments_.data() + last, std::mem_fn(&Argument::is_set)))
      continue;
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
