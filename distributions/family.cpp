// What works on families as a whole: finding one in a distribution, and calling it by name.

#include "variate/distributions/family.h"

#include "variate/core/fail.h"

namespace variate {

Distribution distribution_of(const FamilyDefinition& family, const Arguments& arguments, Caller caller) {
  const CallerScope scope(caller);
  return {family, Binding(family.schema, arguments)};
}

std::optional<Distribution> as_family(const Distribution& d, const FamilyDefinition& family) {
  if (&d.family() == &family) return d;
  if (d.family().equivalent == nullptr) return {};
  // `d.equivalent()` leaves the checks to d, which the caller may not keep.
  return as_family(d.family().equivalent(d.binding().law()).with(d.binding().options().validation), family);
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
    if (param.kind != ParamSpec::Slot::tensor)
      fail<Unavailable>("{}: param_shapes is not available", family.schema.name);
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

}  // namespace variate
