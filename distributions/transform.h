#pragma once
// Transforms, and how a struct of formulas, a "map", becomes one. See docs/extending.md.

#include <optional>

#include "variate/core/caller.h"
#include "variate/distributions/binding.h"
#include "variate/distributions/support.h"

namespace variate {

/// A map with its type erased. A formula that the map lacks is null.
struct TransformDefinition {
  using Pointwise = Expr (*)(const void* map, const Expr&);

  Schema schema;
  Support (*domain)(const void* map) = nullptr;
  Support (*codomain)(const void* map) = nullptr;
  Expr (*increasing)(const void* map) = nullptr;
  Pointwise forward{}, inverse{}, forward_log_det_jacobian{}, inverse_log_det_jacobian{}, linear{};
};

/// A function between tensors, with its inverse and Jacobian: a cheap handle to an immutable object.
class Transform {
 public:
  /// Stands for "no transform".
  Transform() = default;
  Transform(const TransformDefinition& definition, Binding binding);

  Expr forward(const Expr& x) const;
  /// On this transform's own output it gives back the input, also where rounding has lost it.
  Expr inverse(const Expr& y) const;
  /// log |det J|, one for each event.
  Expr forward_log_det_jacobian(const Expr& x) const;
  Expr inverse_log_det_jacobian(const Expr& y) const;

  /// Their event ranks say how many of the last axes the transform works on at once.
  const Support& domain() const;
  const Support& codomain() const;
  /// How many axes it adds.
  int rank_change() const { return codomain().event_rank() - domain().event_rank(); }
  /// Where the values of `support` end up.
  Support image_of(const Support& support) const;

  /// Whether it is one-to-one, and so has a log-determinant.
  bool is_bijective() const;
  /// Whether it maps each element on its own, and keeps or reverses their order.
  bool is_monotone() const;
  /// For a monotone transform, a mask of where it keeps the order.
  Expr increasing() const;
  bool is_affine() const;
  /// For an affine transform, what it does to a difference of two points.
  Expr linear(const Expr& difference) const;

  /// Whether `y` is this transform's output, so that `inverse` cancels.
  bool produced(const Expr& y) const { return source_of(y).defined(); }
  /// Whether the two are the same transform with the same parameters.
  bool same_as(const Transform& other) const;

  std::string_view name() const { return binding().schema().name; }
  NamedArguments parameters() const { return binding().arguments(); }
  Transform with(Validation validation) const;
  const TransformDefinition& definition() const;
  const Binding& binding() const;

 private:
  struct State;
  /// Throws if a parameter is missing.
  const State& state() const;
  Expr source_of(const Expr& y) const;

  std::shared_ptr<const State> state_;
};

template <class Map>
TransformDefinition define_transform() {
  TransformDefinition map{schema_of<Map>()};
  if constexpr (requires { Map::domain.event_rank; })
    map.domain = [](const void*) { return Support(Map::domain); };
  if constexpr (requires { Map::codomain.event_rank; })
    map.codomain = [](const void*) { return Support(Map::codomain); };
  bind_formula<Map>(map.domain, VARIATE_FORMULA(domain));
  bind_formula<Map>(map.codomain, VARIATE_FORMULA(codomain));
  bind_formula<Map>(map.increasing, VARIATE_FORMULA(increasing));
  bind_formula<Map>(map.forward, VARIATE_FORMULA(forward));
  bind_formula<Map>(map.inverse, VARIATE_FORMULA(inverse));
  bind_formula<Map>(map.forward_log_det_jacobian, VARIATE_FORMULA(forward_log_det_jacobian));
  bind_formula<Map>(map.inverse_log_det_jacobian, VARIATE_FORMULA(inverse_log_det_jacobian));
  bind_formula<Map>(map.linear, VARIATE_FORMULA(linear));
  return map;
}

template <class Map>
const TransformDefinition& transform_definition() {
  static const TransformDefinition map = define_transform<Map>();
  return map;
}

Transform transform_of(const TransformDefinition& definition, const Arguments& arguments, Caller caller);
DistributionRegistry::Entry registry_entry_of(const TransformDefinition& definition);

/// The transforms that a map describes, with checks, broadcasting and a cancelling inverse.
template <class Map>
class TransformOf : public Transform {
 public:
  /// The parameters in the table's order or as `{"name", value}`, then perhaps `validate_args` by name.
  explicit TransformOf(const CallArgument& a = {}, const CallArgument& b = {}, const CallArgument& c = {},
                       const CallArgument& d = {}, const CallArgument& e = {}, const CallArgument& f = {},
                       Caller caller = Caller::here())
      : Transform(transform_of(definition(), Arguments::of({&a, &b, &c, &d, &e, &f}), caller)) {}
  explicit TransformOf(std::initializer_list<Transform> transforms) : TransformOf(CallArgument(transforms)) {}

  /// The parameters of `transform` if it is of this kind, and null otherwise.
  static const Map* map_of(const Transform& transform) {
    return &transform.definition() == &definition() ? static_cast<const Map*>(transform.binding().law())
                                                    : nullptr;
  }
  /// The parameters, as in `affine->scale`.
  const Map* operator->() const { return map_of(*this); }

  static const TransformDefinition& definition() { return transform_definition<Map>(); }
  static DistributionRegistry::Entry registry_entry() { return registry_entry_of(definition()); }
};

}  // namespace variate
