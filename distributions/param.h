#pragma once
// The parameter table of a family or a transform, and its form with the types erased.

#include <array>
#include <memory>
#include <vector>

#include "variate/distributions/argument.h"
#include "variate/distributions/constraint.h"

namespace variate {

enum class Need {
  required,
  optional,  ///< left out, the member keeps its default value
  instead,   ///< an alternative to the parameter before it, as `logits` is to `probs`; the others stay
             ///< undefined
};

struct ParamSpec {
  /// Integers and shapes are settings: they are fixed when the graph is built, and may be given as attrs.
  enum class Slot { tensor, distribution, transform, transforms, integer, shape, function };

  const char* name;
  Slot kind;
  Need need;
  /// Its event rank says how many of a tensor's last axes are not part of the batch.
  Constraint constraint{};
};

/// One row of the table: a name, the member that holds the value and, for a tensor, its constraint.
template <class Law>
struct Param : ParamSpec {
  constexpr Param(const char* name, Expr Law::*member, const Constraint& constraint,
                  Need need = Need::required)
      : ParamSpec{name, Slot::tensor, need, constraint}, tensor_(member) {}
  constexpr Param(const char* name, Distribution Law::*member, Need need = Need::required)
      : ParamSpec{name, Slot::distribution, need}, distribution_(member) {}
  constexpr Param(const char* name, Transform Law::*member, Need need = Need::required)
      : ParamSpec{name, Slot::transform, need}, transform_(member) {}
  constexpr Param(const char* name, std::vector<Transform> Law::*member, Need need = Need::required)
      : ParamSpec{name, Slot::transforms, need}, transforms_(member) {}
  constexpr Param(const char* name, int Law::*member, Need need = Need::required)
      : ParamSpec{name, Slot::integer, need}, integer_(member) {}
  constexpr Param(const char* name, Shape Law::*member, Need need = Need::required)
      : ParamSpec{name, Slot::shape, need}, shape_(member) {}
  constexpr Param(const char* name, TensorFunction Law::*member, Need need = Need::required)
      : ParamSpec{name, Slot::function, need}, function_(member) {}

  /// The member, whose type `kind` tells.
  void* member_of(Law& law) const {
    switch (kind) {
      case Slot::tensor: return &(law.*tensor_);
      case Slot::distribution: return &(law.*distribution_);
      case Slot::transform: return &(law.*transform_);
      case Slot::transforms: return &(law.*transforms_);
      case Slot::integer: return &(law.*integer_);
      case Slot::shape: return &(law.*shape_);
      default: return &(law.*function_);
    }
  }

 private:
  union {
    Expr Law::*tensor_;
    Distribution Law::*distribution_;
    Transform Law::*transform_;
    std::vector<Transform> Law::*transforms_;
    int Law::*integer_;
    Shape Law::*shape_;
    TensorFunction Law::*function_;
  };
};

/// What a parameter must satisfy beyond its constraint, such as `{"high", low < high, "above low"}`.
struct Condition {
  const char* param;
  /// Broadcasts against the parameter.
  Expr holds;
  const char* expected;
};
using Conditions = std::vector<Condition>;

/// What families and transforms have in common. `law` points to the struct that holds their formulas.
struct Schema {
  const char* name;
  std::vector<ParamSpec> params{};
  std::shared_ptr<void> (*make)() = nullptr;
  void* (*member)(void* law, std::size_t param) = nullptr;
  void (*prepare)(void* law) = nullptr;
  Conditions (*conditions)(const void* law) = nullptr;
};

/// Points `slot` at the formula that `Call` calls, if the law has one that takes these arguments.
template <class Law, class Call, class Result, class... Args>
void bind_formula(Result (*&slot)(const void*, Args...), Call /*call*/) {
  if constexpr (requires(const Law& law, Args... args) { Call{}(law, args...); }) {
    slot = [](const void* law, Args... args) -> Result {
      return Call{}(*static_cast<const Law*>(law), args...);
    };
  }
}

/// A call of the member function `name`, for `bind_formula`.
#define VARIATE_FORMULA(name) \
  [](const auto& law, auto&... args) -> decltype(law.name(args...)) { return law.name(args...); }

template <class Law>
Schema schema_of() {
  Schema schema{Law::name};
  schema.make = [] {
    return std::shared_ptr<void>(
        new Law(), +[](void* law) { delete static_cast<Law*>(law); });
  };
  if constexpr (requires { Law::params; }) {
    for (const ParamSpec& param : Law::params) schema.params.push_back(param);
    schema.member = [](void* law, std::size_t param) {
      return Law::params[param].member_of(*static_cast<Law*>(law));
    };
  }
  if constexpr (requires(Law law) { law.prepare(); }) {
    schema.prepare = [](void* law) { static_cast<Law*>(law)->prepare(); };
  }
  bind_formula<Law>(schema.conditions, VARIATE_FORMULA(conditions));
  return schema;
}

}  // namespace variate
