#pragma once
// The extension module variate._core has one source file for each of these. The package gives them Paddle's
// interface.

#include <optional>

#include "python/binding/convert.h"

namespace variate::python {

/// A guard that lasts until Python leaves its `with` block, and calls `close`.
template <class Guard, class... Args>
void bind_guard(nb::module_& module, const char* name) {
  struct Open {
    explicit Open(const Args&... args) : guard(std::in_place, args...) {}
    std::optional<Guard> guard;
  };
  nb::class_<Open>(module, name).def(nb::init<const Args&...>()).def("close", [](Open& open) {
    open.guard.reset();
  });
}

void bind_tensors(nb::module_& module);
void bind_autodiff(nb::module_& module);
void bind_distributions(nb::module_& module);
void bind_programs(nb::module_& module);
void bind_executor(nb::module_& module);
void bind_control(nb::module_& module);
void bind_training(nb::module_& module);
void bind_files(nb::module_& module);
void bind_fit(nb::module_& module);

}  // namespace variate::python
