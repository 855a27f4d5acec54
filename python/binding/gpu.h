#pragma once
// Arrays on a GPU, which pass to and from other libraries by DLPack.

#include <optional>

#include "python/binding/convert.h"

namespace variate::python {

/// A DeviceArray, or a view of another library's array that keeps it alive. Nothing if it is not on a GPU.
std::optional<DeviceTensor> on_gpu(nb::handle value);

void bind_gpu(nb::module_& module);

}  // namespace variate::python
