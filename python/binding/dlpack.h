#pragma once

#include <nanobind/ndarray.h>

#include <optional>

#include "variate/core/dtype.h"

namespace variate::python {

inline nanobind::dlpack::dtype dlpack_dtype(DType dtype) {
  return with_type(dtype, []<class T>(T) { return nanobind::dtype<T>(); });
}

/// Nothing for a dtype that Variate lacks.
inline std::optional<DType> from_dlpack(nanobind::dlpack::dtype given) {
  for (const DType dtype : {DType::float32, DType::float64, DType::int32, DType::int64, DType::boolean}) {
    if (given == dlpack_dtype(dtype)) return dtype;
  }
  return {};
}

}  // namespace variate::python
