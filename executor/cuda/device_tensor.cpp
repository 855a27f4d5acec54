#include "variate/executor/device_tensor.h"

#include "variate/core/fail.h"
#include "variate/executor/cuda/gpu.h"

namespace variate {

DeviceTensor DeviceTensor::view(DType dtype, const Shape& shape, void* address, CUDAPlace place,
                                std::shared_ptr<void> owner) {
  // A misaligned access would end every later use of the GPU by this process.
  if (reinterpret_cast<std::uintptr_t>(address) % size_of(dtype) != 0)
    fail("the address {} is not aligned for {}", address, dtype);
  DeviceTensor tensor;
  tensor.alias_ = with_type(dtype, [&]<class T>(T) { return Tensor::view(static_cast<T*>(address), shape); });
  tensor.place_ = place;
  tensor.owner_ = std::move(owner);
  return tensor;
}

DeviceTensor::DeviceTensor(DType dtype, const Shape& shape, CUDAPlace place) {
  const std::int64_t bytes = view(dtype, shape, nullptr, place).alias_.byte_size();
  const cuda::Allocation memory = cuda::Gpu::at(place).allocate(bytes);
  *this = view(dtype, shape, memory.get(), place, memory);
}

DeviceTensor::DeviceTensor(const Tensor& values, CUDAPlace place)
    : DeviceTensor(values.dtype(), values.shape(), place) {
  assign(values);
}

Tensor DeviceTensor::to_host() const {
  Tensor copy(dtype(), shape());
  cuda::Gpu::at(place_).copy(copy.writable_bytes(), address(), copy.byte_size());
  return copy;
}

void DeviceTensor::assign(const Tensor& values) {
  if (values.dtype() != dtype() || values.shape() != shape())
    fail("cannot assign {}{} to {}{}", values.dtype(), values.shape(), dtype(), shape());
  cuda::Gpu::at(place_).copy(address(), values.bytes(), values.byte_size());
}

}  // namespace variate
