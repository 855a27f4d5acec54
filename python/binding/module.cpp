#include "python/binding/gpu.h"
#include "python/binding/topics.h"
#include "variate/core/error.h"

namespace variate::python {
namespace {

/// Bad input is a ValueError. A method or a KL pair that is lacking is a NotImplementedError too, as in
/// Paddle.
void bind_errors(nb::module_& module) {
  static const nb::handle error = PyErr_NewException("variate.Error", PyExc_ValueError, nullptr);
  static const nb::handle unavailable = PyErr_NewException(
      "variate.Unavailable", nb::make_tuple(error, nb::handle(PyExc_NotImplementedError)).ptr(), nullptr);
  module.attr("Error") = error;
  module.attr("Unavailable") = unavailable;
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Unavailable& fault) {
      PyErr_SetString(unavailable.ptr(), fault.what());
    } catch (const Error& fault) {
      PyErr_SetString(error.ptr(), fault.what());
    }
  });
}

}  // namespace

NB_MODULE(_core, module) {
  // The Tensor class, and whatever its module holds, is kept until the process ends.
  nb::set_leak_warnings(false);
  module.attr("__version__") = VARIATE_VERSION;
  bind_errors(module);
  bind_tensors(module);
  bind_autodiff(module);
  bind_distributions(module);
  bind_programs(module);
  bind_executor(module);
  bind_gpu(module);
  bind_control(module);
  bind_training(module);
  bind_files(module);
  bind_fit(module);
}

}  // namespace variate::python
