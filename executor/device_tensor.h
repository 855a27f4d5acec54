#pragma once

#include <memory>

#include "variate/core/tensor.h"
#include "variate/executor/place.h"

namespace variate {

/// Dense row-major numbers in a GPU's memory. Copies share the elements.
class DeviceTensor {
 public:
  /// Owned and uninitialised.
  DeviceTensor(DType dtype, const Shape& shape, CUDAPlace place);
  /// A copy of `values`.
  explicit DeviceTensor(const Tensor& values, CUDAPlace place = {});
  /// Memory from elsewhere. It must outlive every copy of the view, as it does if `owner` keeps it.
  static DeviceTensor view(DType dtype, const Shape& shape, void* address, CUDAPlace place,
                           std::shared_ptr<void> owner = {});

  DType dtype() const { return alias_.dtype(); }
  const Shape& shape() const { return alias_.shape(); }
  CUDAPlace place() const { return place_; }
  /// On the GPU: the host cannot follow it.
  std::byte* address() const { return const_cast<std::byte*>(alias_.bytes()); }
  /// A Tensor of this type at that address. Its elements must not be touched.
  const Tensor& alias() const { return alias_; }

  /// A copy in the host's memory.
  Tensor to_host() const;
  /// Overwrites the elements with those of a tensor of the same dtype and shape.
  void assign(const Tensor& values);

 private:
  DeviceTensor() = default;

  Tensor alias_;
  CUDAPlace place_;
  std::shared_ptr<void> owner_;
};

}  // namespace variate
