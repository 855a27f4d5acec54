// Running programs, and the Scope that holds their parameters.

#include "variate/executor/executor.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/binding/topics.h"
#include "variate/executor/scope.h"

namespace variate::python {
namespace {

nb::list run(Executor& executor, const Program& program, const nb::dict& feed, const Exprs& fetches,
             const Scope& scope, std::optional<Generator> generator, bool on_device) {
  const BorrowedFeeds borrowed(feed);
  std::vector<Tensor> outputs;
  std::vector<DeviceTensor> device_outputs;
  {
    const ScopeGuard guard(scope);
    const nb::gil_scoped_release unlocked;
    if (on_device) {
      device_outputs = executor.run_on_device(program, borrowed.feeds(), fetches, generator);
    } else {
      outputs = executor.run(program, borrowed.feeds(), fetches, generator);
    }
  }
  nb::list arrays;
  for (Tensor& output : outputs) arrays.append(to_numpy(std::move(output)));
  for (DeviceTensor& output : device_outputs) arrays.append(std::move(output));
  return arrays;
}

/// For pickle: an object's class, and the arguments that make it again.
template <class T, class... Args>
nb::tuple made_from(const T& /*object*/, const Args&... args) {
  return nb::make_tuple(nb::type<T>(), nb::make_tuple(args...));
}

}  // namespace

void bind_executor(nb::module_& module) {
  nb::class_<CPUPlace>(module, "CPUPlace", "This machine's processors. 0 threads means one for each core.")
      .def(nb::init<int, std::string>(), "threads"_a = 0, "instruction_set"_a = "")
      .def("__reduce__",
           [](const CPUPlace& self) { return made_from(self, self.threads, self.instruction_set); })
      .def("__repr__", [](const CPUPlace&) { return "Place(cpu)"; });

  nb::class_<CUDAPlace>(module, "CUDAPlace", "An NVIDIA GPU, counted from 0.")
      .def(nb::init<int>(), "device"_a = 0)
      .def("__reduce__", [](const CUDAPlace& self) { return made_from(self, self.device); });

  module.def("cuda_device_count", &cuda_device_count);

  nb::class_<Generator>(module, "Generator", "A position in a sequence of runs, which fixes the noise.")
      .def(nb::init<std::uint64_t, std::uint64_t>(), "seed"_a, "run"_a = 0)
      .def("__reduce__", [](const Generator& self) { return made_from(self, self.seed, self.run); })
      .def_ro("seed", &Generator::seed)
      .def_ro("run", &Generator::run);

  nb::class_<Scope>(module, "Scope")
      .def(nb::init<>())
      .def("has", [](const Scope& scope, const std::string& name) { return scope.has(name); })
      .def("get", [](const Scope& scope, const std::string& name) { return to_numpy(scope.get(name)); })
      .def("set",
           [](Scope& scope, const std::string& name, nb::handle value) { scope.set(name, to_tensor(value)); })
      .def("names", &Scope::names);
  bind_guard<ScopeGuard, Scope>(module, "ScopeGuard");
  module.def("global_scope", [] { return global_scope(); });

  nb::class_<Executor>(module, "Executor")
      .def(nb::init<const CPUPlace&, std::optional<std::uint64_t>>(), "place"_a, "seed"_a.none())
      .def(nb::init<const CUDAPlace&, std::optional<std::uint64_t>>(), "place"_a, "seed"_a.none())
      .def_prop_rw("generator", &Executor::generator, &Executor::set_generator)
      .def("run", &run, "program"_a, "feed"_a, "fetches"_a, "scope"_a, "generator"_a.none(), "on_device"_a);
}

}  // namespace variate::python
