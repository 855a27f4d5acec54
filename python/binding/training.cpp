// Parameters, their initializers, and optimizers.

#include <nanobind/stl/string.h>

#include "python/binding/topics.h"
#include "variate/fit/optimizers.h"
#include "variate/fit/parameters.h"

namespace variate::python {
namespace {

/// A class of its own, for Python to hold.
struct Clip {
  GradientClip rule;
};

nb::list to_pairs(const ParameterGradients& gradients) {
  nb::list pairs;
  for (const ParameterGradient& each : gradients)
    pairs.append(nb::make_tuple(each.parameter->attrs.text("name"), wrap(each.gradient)));
  return pairs;
}

void apply_gradients(const Optimizer& optimizer, nb::handle pairs) {
  ParameterGradients gradients;
  for (const nb::handle pair : pairs) gradients.push_back({to_expr(pair[0]), to_expr(pair[1])});
  optimizer.apply_gradients(gradients);
}

/// Dynamic mode. Gives each parameter's new value and then its new state, all in one list.
nb::list step(const Optimizer& optimizer, nb::handle parameters, nb::handle states) {
  std::vector<Optimizer::Trainee> trainees;
  for (const nb::handle parameter : parameters) {
    trainees.push_back({nb::cast<std::string>(parameter.attr("name")), to_expr(parameter),
                        to_expr(parameter.attr("grad")), to_exprs(states[trainees.size()]),
                        nb::cast<std::string>(parameter.attr("constraint"))});
  }
  Exprs values;
  for (const Optimizer::Trainee& trainee : optimizer.step(std::move(trainees))) {
    values.push_back(trainee.value);
    values.insert(values.end(), trainee.state.begin(), trainee.state.end());
  }
  return wrap(values);
}

void bind_parameters(nb::module_& module) {
  nb::class_<Initializer>(module, "Initializer")
      .def_static("named",
                  [](const std::string& name, const nb::dict& settings) {
                    return Initializer::named(name, to_attrs(settings));
                  })
      .def_static("assign", [](nb::handle value) { return Initializer::assign(to_expr(value)); })
      .def_static("centre", &Initializer::centre);
  module.def("unique_name", &unique_name);
  module.def("create_parameter", [](const std::string& name, nb::handle shape, nb::handle dtype,
                                    const Initializer& initializer, const std::string& constraint) {
    if (Program::current() != nullptr)
      return wrap_as_is(create_parameter(name, to_shape(shape), to_dtype(dtype), initializer, constraint));
    return wrap(make_parameter(name, to_shape(shape), to_dtype(dtype), initializer, constraint).initial);
  });
  module.def("value_for", [](const Program& program, const std::string& name, nb::handle value) {
    return to_numpy(value_for(program.parameter(name), to_tensor(value)));
  });
  module.def("append_backward", [](nb::handle loss, nb::handle parameters) {
    return to_pairs(append_backward(to_expr(loss), to_exprs(parameters)));
  });
}

void bind_optimizers(nb::module_& module) {
  nb::class_<Clip>(module, "Clip")
      .def(nb::init<>())
      .def_static("by_value", [](double max, double min) { return Clip{clip_by_value(max, min)}; })
      .def_static("by_norm", [](double norm) { return Clip{clip_by_norm(norm)}; })
      .def_static("by_global_norm", [](double norm) { return Clip{clip_by_global_norm(norm)}; });

  nb::class_<Optimizer>(module, "Optimizer")
      .def("apply_gradients", &apply_gradients)
      .def("step", &step)
      .def("initial_state", [](const Optimizer& optimizer, nb::handle value, const std::string& constraint) {
        nb::dict state;
        for (const Program::Named& part : optimizer.initial_state(to_expr(value), constraint))
          state[part.name.c_str()] = wrap(part.value);
        return state;
      });
  nb::class_<SGD, Optimizer>(module, "SGD")
      .def("__init__", [](SGD* self, nb::handle rate, double decay, const Clip& clip) {
        new (self) SGD(to_expr(rate), {decay, clip.rule});
      });
  nb::class_<Momentum, Optimizer>(module, "Momentum")
      .def("__init__", [](Momentum* self, nb::handle rate, double decay, const Clip& clip, double momentum,
                          bool nesterov) {
        new (self) Momentum(to_expr(rate), {momentum, nesterov, decay, clip.rule});
      });
  nb::class_<Adam, Optimizer>(module, "Adam")
      .def("__init__", [](Adam* self, nb::handle rate, double decay, const Clip& clip, double beta1,
                          double beta2, double epsilon, bool amsgrad) {
        new (self) Adam(to_expr(rate), {beta1, beta2, epsilon, amsgrad, decay, clip.rule});
      });
}

}  // namespace

void bind_training(nb::module_& module) {
  bind_parameters(module);
  bind_optimizers(module);
}

}  // namespace variate::python
