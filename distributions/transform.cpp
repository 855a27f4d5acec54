#include "variate/distributions/transform.h"

#include "variate/core/fail.h"

namespace variate {

struct Transform::State {
  State(const TransformDefinition& definition, Binding bound)
      : definition(definition), binding(std::move(bound)) {
    if (!binding.is_complete()) return;
    map = binding.law();
    at_place(definition.schema.name, [&] {
      if (definition.domain != nullptr) domain = definition.domain(map);
      if (definition.codomain != nullptr) codomain = definition.codomain(map);
    });
    is_bijective =
        definition.forward_log_det_jacobian != nullptr || definition.inverse_log_det_jacobian != nullptr;
    is_monotone = definition.increasing != nullptr && domain.event_rank() == 0 && codomain.event_rank() == 0;
    is_affine = definition.linear != nullptr;
    // A transform made of others has a property only if they all do.
    for (const Transform& part : binding.transforms()) {
      is_bijective &= part.is_bijective();
      is_monotone &= part.is_monotone();
      is_affine &= part.is_affine();
    }
    is_monotone = is_monotone && definition.increasing(map).defined();
  }

  void expect(bool available, std::string_view method) const {
    if (!available) fail<Unavailable>("{}: {} is not available", definition.schema.name, method);
  }

  /// `value` in the dtype that it and the parameters meet in. It must hold whole events of `side`.
  Expr as_argument(const Expr& value, const Support& side) const {
    if (value.rank() < side.event_rank()) {
      fail("{}: the value's shape is {}, expected a rank of {} or more", definition.schema.name,
           value.shape(), side.event_rank());
    }
    return with_type_of(value, binding.type_with({value}));
  }

  /// The formula's value at x, in the dtype of x. The last `event_rank` axes of the result follow the batch.
  Expr call(TransformDefinition::Pointwise formula, const Expr& x, int event_rank) const {
    const Expr value = at_place(definition.schema.name, [&] { return formula(map, x); });
    return binding.checked(widened(with_type_of(value, x.type()), per_event(binding.like(), event_rank)),
                           event_rank);
  }

  Expr log_det(TransformDefinition::Pointwise formula, const Expr& x, const Support& side) const {
    return widened(call(formula, x, 0), sum_event(x, side.event_rank()));
  }

  const TransformDefinition& definition;
  const Binding binding;
  // The rest is set only once every parameter is.
  const void* map = nullptr;
  Support domain, codomain;
  bool is_bijective = false, is_monotone = false, is_affine = false;
};

Transform::Transform(const TransformDefinition& definition, Binding binding)
    : state_(std::make_shared<const State>(definition, std::move(binding))) {}

const Binding& Transform::binding() const {
  if (state_ == nullptr) fail("the Transform is empty");
  return state_->binding;
}

const Transform::State& Transform::state() const {
  binding().law();
  return *state_;
}

const TransformDefinition& Transform::definition() const {
  binding();
  return state_->definition;
}

Transform Transform::with(Validation validation) const {
  return binding().options().validation == validation ? *this
                                                      : Transform(definition(), binding().with(validation));
}

const Support& Transform::domain() const { return state().domain; }
const Support& Transform::codomain() const { return state().codomain; }
bool Transform::is_bijective() const { return state().is_bijective; }
bool Transform::is_monotone() const { return state().is_monotone; }
bool Transform::is_affine() const { return state().is_affine; }

Expr Transform::forward(const Expr& x) const {
  const State& t = state();
  const Expr source = t.as_argument(x, t.domain),
             y = t.call(t.definition.forward, source, t.codomain.event_rank());
  return t.is_bijective ? variate::image_of(y, t.binding.key(), joined({source}, t.binding.tensors())) : y;
}

Expr Transform::source_of(const Expr& y) const {
  const Exprs sources = sources_of(y, binding().key());
  const Exprs& own = binding().tensors();
  if (sources.empty() || !std::ranges::equal(std::span(sources).subspan(1), own, same_expression)) return {};
  return sources[0];
}

Expr Transform::inverse(const Expr& y) const {
  const State& t = state();
  t.expect(t.definition.inverse != nullptr, "inverse");
  Expr formula = t.call(t.definition.inverse, t.as_argument(y, t.codomain), t.domain.event_rank());
  const Expr source = source_of(y);
  if (!source.defined()) return formula;
  return t.binding.checked(same_value(widened(with_type_of(source, formula.type()), formula), formula),
                           t.domain.event_rank());
}

Expr Transform::forward_log_det_jacobian(const Expr& x) const {
  const State& t = state();
  t.expect(t.is_bijective, "forward_log_det_jacobian");
  if (t.definition.forward_log_det_jacobian == nullptr) return -inverse_log_det_jacobian(forward(x));
  return t.log_det(t.definition.forward_log_det_jacobian, t.as_argument(x, t.domain), t.domain);
}

Expr Transform::inverse_log_det_jacobian(const Expr& y) const {
  const State& t = state();
  t.expect(t.is_bijective, "inverse_log_det_jacobian");
  // Where the input is known, it has digits that y has lost.
  const bool use_forward = t.definition.inverse_log_det_jacobian == nullptr ||
                           (t.definition.forward_log_det_jacobian != nullptr && produced(y));
  if (use_forward) return -forward_log_det_jacobian(inverse(y));
  return t.log_det(t.definition.inverse_log_det_jacobian, t.as_argument(y, t.codomain), t.codomain);
}

Expr Transform::increasing() const {
  state().expect(is_monotone(), "increasing");
  return definition().increasing(state().map);
}

Expr Transform::linear(const Expr& difference) const {
  const State& t = state();
  t.expect(t.is_affine, "linear");
  return t.call(t.definition.linear, t.as_argument(difference, t.domain), t.codomain.event_rank());
}

Support Transform::image_of(const Support& support) const {
  Support image = codomain().widened_by(std::max(0, support.event_rank() - domain().event_rank()));
  if (is_monotone() && (support.low.defined() || support.high.defined())) {
    const Transform bare = with(Validation::none);
    const Expr a = bare.forward(maximum(support.lowest(), domain().lowest()));
    const Expr b = bare.forward(minimum(support.highest(), domain().highest()));
    image = between(minimum(a, b), maximum(a, b)).widened_by(support.event_rank());
  }
  image.discrete = support.discrete;
  return image;
}

bool Transform::same_as(const Transform& other) const {
  return binding().key() == other.binding().key() &&
         std::ranges::equal(binding().tensors(), other.binding().tensors(), same_expression);
}

Transform transform_of(const TransformDefinition& definition, const Arguments& arguments, Caller caller) {
  const CallerScope scope(caller);
  return {definition, Binding(definition.schema, arguments)};
}

DistributionRegistry::Entry registry_entry_of(const TransformDefinition& definition) {
  return registry_entry_of(
      DistributionRegistry::Role::transform, definition.schema,
      [&definition](Binding binding) { return Transform(definition, std::move(binding)); });
}

}  // namespace variate
