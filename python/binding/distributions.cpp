// Families, transforms and their methods, by the registry's names.

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/binding/eager.h"
#include "python/binding/subclass.h"
#include "python/binding/topics.h"
#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/distributions/transform.h"

namespace variate::python {
namespace {

using Role = DistributionRegistry::Role;

/// A float tensor is converted to `dtype`.
Argument to_argument(nb::handle value, DType dtype) {
  if (value.is_none()) return {};
  if (nb::isinstance<Argument>(value)) return nb::cast<Argument>(value);
  if (nb::isinstance<nb::list>(value) && nb::len(value) > 0 && nb::isinstance<Argument>(value[0])) {
    std::vector<Argument> items;
    for (const nb::handle item : value) items.push_back(to_argument(item, dtype));
    return Argument::list(items);
  }
  if (PyCallable_Check(value.ptr())) return traced(value);
  const Expr x = to_expr(value);
  return is_float(x.dtype()) && !x.type().weak ? with_type_of(x, {dtype}) : x;
}

const Binding& binding_of(const Argument& part) {
  return part.is_distribution() ? part.distribution().binding() : part.transform().binding();
}

nb::object call(const std::string& name, const nb::list& values, const nb::dict& attrs, nb::handle dtype) {
  const DistributionRegistry::Entry* entry = distribution_registry().find(name);
  if (entry == nullptr)
    fail_unknown("family, transform or method", name, keys_of(distribution_registry().entries()));
  Arguments arguments;
  for (const nb::handle value : values) {
    const std::string place = name + ": " + entry->signature.params.at(arguments.positional.size());
    arguments.positional.push_back(converting(place, [&] { return to_argument(value, to_dtype(dtype)); }));
  }
  Attrs settings = converting(name, [&] { return to_attrs(attrs); });
  if (entry->role != Role::method) settings.set("dtype", to_dtype(dtype));
  const Argument result = (*entry)(arguments, settings);
  return result.is_tensor() ? wrap(result.tensor()) : nb::cast(result, nb::rv_policy::copy);
}

std::vector<Signature> signatures_of(Role role) {
  std::vector<Signature> signatures;
  for (const auto& entry : distribution_registry().entries()) {
    if (entry.second.role == role) signatures.push_back(entry.second.signature);
  }
  return signatures;
}

}  // namespace

void bind_distributions(nb::module_& module) {
  nb::class_<Argument>(module, "Native", "A distribution or a transform.")
      .def_prop_ro("batch_shape", [](const Argument& d) { return to_list(d.distribution().batch_shape()); })
      .def_prop_ro("event_shape", [](const Argument& d) { return to_list(d.distribution().event_shape()); })
      .def("check", [](const Argument& part) { value_of(binding_of(part).checked(0.0)); })
      .def("mapped_shape", [](const Argument& t, nb::handle shape, bool inverse) {
        const Expr x = placeholder({binding_of(t).like().dtype(), to_shape(shape)});
        return to_list((inverse ? t.transform().inverse(x) : t.transform().forward(x)).shape());
      });
  module.def("families", [] { return signatures_of(Role::family); });
  module.def("transforms", [] { return signatures_of(Role::transform); });
  module.def("methods", [] { return signatures_of(Role::method); });
  module.def("call", &call);
  module.def(
      "from_subclass",
      [](nb::handle object, nb::handle shape, nb::handle dtype, nb::handle inherited) {
        const Type draw{to_dtype(dtype), to_shape(shape)};
        return Argument(from_subclass(object, draw, to_argument(inherited, draw.dtype)));
      },
      "object"_a, "shape"_a, "dtype"_a, "inherited"_a.none());
}

}  // namespace variate::python
