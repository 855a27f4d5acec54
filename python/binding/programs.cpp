// Programs: declaring their inputs and outputs.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "python/binding/topics.h"
#include "variate/core/listing.h"
#include "variate/ops/fed_sizes.h"

namespace variate::python {
namespace {

template <class Entries>
nb::dict by_name(const Entries& entries) {
  nb::dict values;
  for (const auto& entry : entries) values[entry.name.c_str()] = wrap_as_is(entry.value);
  return values;
}

}  // namespace

void bind_programs(nb::module_& module) {
  nb::class_<Program>(module, "Program")
      .def(nb::init<>())
      .def(
          "add_input",
          [](Program& program, const std::string& name, nb::handle shape, nb::handle dtype,
             std::optional<double> missing) {
            return wrap_as_is(program.add_input(name, to_shape(shape), to_dtype(dtype), missing));
          },
          "name"_a, "shape"_a, "dtype"_a, "missing"_a = nb::none())
      .def("add_output", [](Program& program, const std::string& name,
                            nb::handle value) { program.add_output(name, to_expr(value)); })
      .def("inputs", [](const Program& program) { return by_name(program.inputs()); })
      .def("outputs", [](const Program& program) { return by_name(program.outputs()); })
      .def("parameters", [](const Program& program) { return by_name(program.parameters()); })
      .def("value", [](const Program& program, const std::string& name) { return wrap_as_is(program[name]); })
      .def("is_trainable",
           [](const Program& program, const std::string& name) { return program.parameter(name).trainable; })
      .def("set_trainable", [](Program& program, const std::string& name,
                               bool trainable) { program.set_trainable(name, trainable); })
      .def("listing",
           [](const Program& program, nb::handle fetches) { return to_string(program, to_exprs(fetches)); })
      .def("clone", &Program::clone)
      .def("startup", &Program::startup)
      .def_prop_rw("seed", &Program::seed, &Program::set_seed, nb::for_setter(nb::arg("seed").none()));

  bind_guard<ProgramGuard, Program, Program>(module, "ProgramGuard");
  module.def("data_size", [](const std::string& name) { return wrap_as_is(data_size(name)); });
  module.def("enable_static", &enable_static);
  module.def("disable_static", &disable_static);
  module.def("is_static", [] { return Program::current() != nullptr; });
  module.def("default_main_program", &default_main_program);
  module.def("default_startup_program", &default_startup_program);
}

}  // namespace variate::python
