// KL and cross entropy between two distributions.

#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/distributions/family.h"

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
    if (!divergence) fail<Unavailable>("no formula is known; add one with register_kl");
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
