// Nodes, the op registry, and the settings that building depends on.

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/binding/eager.h"
#include "python/binding/topics.h"
#include "variate/core/fail.h"
#include "variate/core/generator.h"
#include "variate/core/names.h"
#include "variate/core/primitives.h"
#include "variate/distributions/formula.h"
#include "variate/ops/builtins.h"

namespace variate::python {
namespace {

/// As in Paddle, float32 meets float64 in float64.
void widen_floats(Exprs& args) {
  const auto is_typed = [](DType dtype) {
    return [dtype](const Expr& x) { return x.defined() && x.dtype() == dtype && !x.type().weak; };
  };
  if (std::ranges::none_of(args, is_typed(DType::float64))) return;
  for (Expr& arg : args) {
    if (is_typed(DType::float32)(arg)) arg = with_type_of(arg, {DType::float64});
  }
}

nb::object apply(const std::string& name, const nb::tuple& values, const nb::dict& attrs) {
  const Registry::Entry* op = op_registry().find(name);
  if (op == nullptr) fail_unknown("op", name, keys_of(op_registry().entries()));
  Exprs args;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].is_none() && i >= op->signature.required) continue;
    args.resize(i);
    args.push_back(converting(name, [&] { return to_expr(values[i]); }));
  }
  widen_floats(args);
  const Expr result = (*op)(args, converting(name, [&] { return to_attrs(attrs); }));
  // Each result is a node of its own, so that stopping its gradient leaves the argument's alone.
  const bool is_argument = std::ranges::any_of(args, [&](const Expr& x) { return same_node(x, result); });
  return wrap(is_argument && !is_eager() ? after(result, {result}) : result);
}

}  // namespace

void bind_tensors(nb::module_& module) {
  nb::class_<Expr>(module, "Node")
      .def_prop_ro("shape", [](const Expr& x) { return to_list(x.shape()); })
      .def_prop_ro("dtype", [](const Expr& x) { return to_numpy(x.dtype()); })
      .def_prop_ro("input_name",
                   [](const Expr& x) { return x->op.kind == Kind::input ? x->attrs.text("name") : ""; })
      .def_prop_ro("needs_a_run", &needs_a_run)
      .def("array", [](const Expr& x) { return to_numpy(value_of(x), false); });

  nb::class_<Signature>(module, "Signature")
      .def_ro("name", &Signature::name)
      .def_ro("params", &Signature::params)
      .def_ro("attrs", &Signature::attrs)
      .def_ro("required", &Signature::required)
      .def_ro("variadic", &Signature::variadic);
  module.def("ops", [] {
    std::vector<Signature> signatures;
    for (const auto& entry : op_registry().entries()) signatures.push_back(entry.second.signature);
    return signatures;
  });
  module.def("apply", &apply);
  module.def("constant", [](nb::handle value) { return Expr(to_tensor(value)); });

  module.def("set_tensor_class", [](nb::handle type) { tensor_class() = type.inc_ref(); });
  module.def("default_dtype", [] { return to_numpy(default_dtype()); });
  module.def("set_default_dtype", [](nb::handle name) {
    const DType dtype = to_dtype(name);
    if (!is_float(dtype)) fail("set_default_dtype: got {}, expected float32 or float64", dtype);
    default_dtype() = dtype;
  });
  module.def("seed", &seed);
  module.def("fresh_seed", &fresh_seed);
  module.def("is_eager", &is_eager);
  module.def("traced", [](nb::handle function, nb::handle args) {
    const auto build = [&] {
      const Tracing tracing;
      return to_expr(function(*args));
    };
    return wrap(build());
  });
}

}  // namespace variate::python
