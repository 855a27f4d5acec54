// What works on families as a whole: finding one in a distribution, calling it by name, and KL between two.

#include "variate/distributions/family.h"

#include "variate/core/fail.h"
#include "variate/core/names.h"

namespace variate {
namespace {

using Divergence = std::function<Expr()>;

/// Empty if there is none. The families' own formulas come before those of the families that define them.
Divergence find_divergence(const Distribution& p, const Distribution& q) {
  for (std::optional<Distribution> first = p; first; first = first->equivalent()) {
    for (std::optional<Distribution> second = q; second; second = second->equivalent()) {
      const FamilyDefinition& family = first->family();
      if (const auto* formula = distribution_registry().find_kl(family, second->family())) {
        return [=] { return (*formula)(*first, *second); };
      }
      if (&family != &second->family() || family.kl_divergence == nullptr) continue;
      if (family.has_kl_with == nullptr ||
          family.has_kl_with(first->binding().law(), second->binding().law())) {
        return [=] { return first->family().kl_divergence(first->binding().law(), second->binding().law()); };
      }
    }
  }
  return {};
}

Distribution family_member(std::string_view name, const std::vector<Argument>& arguments) {
  const DistributionRegistry::Entry* entry = distribution_registry().find(name);
  if (entry == nullptr || entry->role != DistributionRegistry::Role::family) {
    Names families;
    for (const auto& [known, each] : distribution_registry().entries()) {
      if (each.role == DistributionRegistry::Role::family) families.push_back(known);
    }
    fail_unknown("family", name, families);
  }
  return (*entry)({arguments}).distribution();
}

}  // namespace

Distribution distribution_of(const FamilyDefinition& family, const Arguments& arguments, Caller caller) {
  const CallerScope scope(caller);
  return {family, Binding(family.schema, arguments)};
}

std::optional<Distribution> as_family(const Distribution& d, const FamilyDefinition& family) {
  std::optional<Distribution> found = d;
  while (found && &found->family() != &family) found = found->equivalent();
  // A defining distribution leaves the checks to its holder, which the caller may not keep.
  return found ? std::optional(found->with(d.binding().options().validation)) : found;
}

DistributionRegistry::Entry registry_entry_of(const FamilyDefinition& family) {
  return registry_entry_of(DistributionRegistry::Role::family, family.schema,
                           [&family](Binding binding) { return Distribution(family, std::move(binding)); });
}

std::map<std::string, Shape> param_shapes_of(const FamilyDefinition& family, const Shape& sample_shape) {
  // A member built on stand-ins tells the event rank, also where the support depends on the parameters.
  Arguments stand_ins;
  for (const ParamSpec& param : family.schema.params) {
    if (param.need != Need::required) continue;
    if (param.kind != ParamSpec::Slot::tensor) fail("{}: param_shapes is not available", family.schema.name);
    const Type type{DType::float64, Shape::filled(param.constraint.event_rank, dynamic)};
    stand_ins.named.push_back({param.name, placeholder(type)});
  }
  const int event_rank = Distribution(family, Binding(family.schema, stand_ins)).event_rank();
  if (sample_shape.rank() < event_rank) {
    fail("{}: the sample shape is {}, expected a rank of {} or more", family.schema.name, sample_shape,
         event_rank);
  }
  const Shape batch = sample_shape.head(sample_shape.rank() - event_rank);
  std::map<std::string, Shape> shapes;
  for (const ParamSpec& param : family.schema.params) {
    if (param.need != Need::required) continue;
    shapes[param.name] =
        batch + Shape::filled(param.constraint.event_rank, event_rank > 0 ? sample_shape.back() : dynamic);
  }
  return shapes;
}

bool has_kl_divergence(const Distribution& p, const Distribution& q) {
  return find_divergence(p, q) != nullptr;
}

Expr kl_divergence(const Distribution& p, const Distribution& q, Caller caller) {
  const CallerScope scope(caller);
  const std::string place = fmt::format("KL({}, {})", p.name(), q.name());
  const Shape event = p.event_shape(), other = q.event_shape();
  return at_place(place, [&] {
    if (!may_match(event, other)) {
      fail("the event shapes {} and {} differ", event, other);
    }
    broadcast(p.batch_shape(), q.batch_shape());
    const Divergence divergence = find_divergence(p, q);
    if (!divergence) fail("no formula is known; add one with register_kl");
    const Type type = common_real_type(Exprs{p.like(), q.like()});
    const Expr result = widened(widened(with_type_of(divergence(), type), p.batch_like()), q.batch_like());
    return p.binding().checked(q.binding().checked(result));
  });
}

Expr Distribution::kl_divergence(const Distribution& other, const NamedArguments& overrides,
                                 Caller caller) const {
  const CallerScope scope(caller);
  return variate::kl_divergence(copy(overrides), other);
}

Expr Distribution::kl_divergence(std::string_view family, const std::vector<Argument>& arguments,
                                 const NamedArguments& overrides, Caller caller) const {
  const CallerScope scope(caller);
  return kl_divergence(family_member(family, arguments), overrides);
}

Expr Distribution::cross_entropy(const Distribution& other, const NamedArguments& overrides,
                                 Caller caller) const {
  const CallerScope scope(caller);
  const Distribution p = copy(overrides);
  return p.entropy() + p.kl_divergence(other);
}

Expr Distribution::cross_entropy(std::string_view family, const std::vector<Argument>& arguments,
                                 const NamedArguments& overrides, Caller caller) const {
  const CallerScope scope(caller);
  return cross_entropy(family_member(family, arguments), overrides);
}

}  // namespace variate
