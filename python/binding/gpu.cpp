#include "python/binding/gpu.h"

#include "python/binding/dlpack.h"

namespace variate::python {
namespace {

DeviceTensor imported(nb::handle value) {
  using Array = nb::ndarray<nb::ro, nb::c_contig, nb::device::cuda>;
  const auto array = std::make_shared<Array>();
  if (!nb::try_cast(value, *array, false))
    throw nb::type_error("an array on a GPU must be dense and row-major");
  const std::optional<DType> dtype = from_dlpack(array->dtype());
  if (!dtype) throw nb::type_error("an array on a GPU must be float32, float64, int32, int64 or bool");
  return DeviceTensor::view(*dtype, Shape(std::span(array->shape_ptr(), array->ndim())),
                            const_cast<void*>(array->data()), {array->device_id()}, array);
}

/// nanobind's own array, which speaks the protocol.
nb::object exported(const DeviceTensor& tensor) {
  const std::vector<std::size_t> dims(tensor.shape().begin(), tensor.shape().end());
  const nb::capsule owner(new DeviceTensor(tensor),
                          [](void* kept) noexcept { delete static_cast<DeviceTensor*>(kept); });
  return nb::ndarray<nb::array_api>(tensor.address(), dims.size(), dims.data(), owner, nullptr,
                                    dlpack_dtype(tensor.dtype()), nb::device::cuda::value,
                                    tensor.place().device)
      .cast();
}

}  // namespace

std::optional<DeviceTensor> on_gpu(nb::handle value) {
  // The usual feeds are ruled out with no call into Python.
  if (std::string_view(Py_TYPE(value.ptr())->tp_name) == "numpy.ndarray") return {};
  if (PyFloat_Check(value.ptr()) || PyLong_Check(value.ptr())) return {};
  if (nb::isinstance<DeviceTensor>(value)) return nb::cast<DeviceTensor>(value);
  if (!nb::hasattr(value, "__dlpack_device__")) return {};
  const nb::int_ kind(nb::object(value.attr("__dlpack_device__")()[0]));
  return nb::cast<int>(kind) == nb::device::cuda::value ? std::optional(imported(value)) : std::nullopt;
}

void bind_gpu(nb::module_& module) {
  nb::class_<DeviceTensor>(module, "DeviceArray",
                           "An array in a GPU's memory, for feeds, results and DLPack.")
      .def(
          "__init__",
          [](DeviceTensor* self, nb::handle values, int device) {
            new (self) DeviceTensor(to_tensor(values), {device});
          },
          "values"_a, "device"_a = 0)
      .def_prop_ro("shape", [](const DeviceTensor& self) { return to_list(self.shape()); })
      .def_prop_ro("dtype", [](const DeviceTensor& self) { return to_numpy(self.dtype()); })
      .def("numpy", [](const DeviceTensor& self) { return to_numpy(self.to_host()); })
      .def("__dlpack_device__",
           [](const DeviceTensor& self) {
             return nb::make_tuple(int{nb::device::cuda::value}, self.place().device);
           })
      .def("__dlpack__", [](const DeviceTensor& self, const nb::kwargs& options) {
        // A run is complete when it returns, so the consumer's stream has nothing to wait for.
        options.attr("pop")("stream", nb::none());
        return exported(self).attr("__dlpack__")(**options);
      });
}

}  // namespace variate::python
