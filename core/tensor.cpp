#include "variate/core/tensor.h"

#include <cmath>
#include <limits>

#include "variate/core/fail.h"
#include "variate/core/storage.h"

namespace variate {
namespace {

template <class To, class From>
bool fits(From x) {
  if constexpr (std::is_floating_point_v<To>) {
    return std::isfinite(static_cast<To>(x)) || !std::isfinite(static_cast<double>(x));
  } else if constexpr (std::is_same_v<To, bool>) {
    return x == From(0) || x == From(1);
  } else if constexpr (std::is_floating_point_v<From>) {
    const auto lowest = static_cast<From>(std::numeric_limits<To>::min());
    return x == std::floor(x) && x >= lowest && x < -lowest;
  } else {
    return static_cast<std::int64_t>(static_cast<To>(x)) == static_cast<std::int64_t>(x);
  }
}

template <class To, class From>
void convert(const Tensor& source, To* out) {
  const std::span<const From> values = source.values<From>();
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!fits<To>(values[i])) {
      const std::string place = source.shape().empty() ? "" : " at " + to_string(unravel(i, source.shape()));
      fail("{}{} does not fit {}", values[i], place, dtype_of<To>);
    }
    out[i] = static_cast<To>(values[i]);
  }
}

}  // namespace

Tensor::Tensor(DType dtype, const Shape& shape, const void* data, bool writable)
    : data_(static_cast<std::byte*>(const_cast<void*>(data))),
      shape_(shape),
      size_(shape.size()),
      dtype_(dtype),
      writable_(writable) {
  if (!shape.is_static()) fail("a tensor's shape must be known, but is {}", shape);
}

Tensor::Tensor(DType dtype, const Shape& shape) : Tensor(dtype, shape, nullptr, true) {
  owner_ = allocate(byte_size());
  data_ = owner_.get();
}

std::byte* Tensor::writable_bytes() {
  if (!writable_) fail("the tensor is a read-only view");
  return data_;
}

Tensor Tensor::to(DType dtype) const {
  if (dtype == dtype_) return *this;
  Tensor result(dtype, shape_);
  with_type(dtype, [&]<class To>(To) {
    with_type(dtype_, [&]<class From>(From) { convert<To, From>(*this, result.data<To>()); });
  });
  return result;
}

Tensor Tensor::reshaped(const Shape& shape) const {
  if (!shape.is_static() || shape.size() != size_) fail("cannot reshape {} to {}", shape_, shape);
  Tensor result = *this;
  result.shape_ = shape;
  return result;
}

Tensor Tensor::clone() const {
  Tensor copy(dtype_, shape_);
  std::copy_n(data_, byte_size(), copy.data_);
  return copy;
}

void Tensor::expect_dtype(DType dtype) const {
  if (dtype != dtype_) fail("the tensor holds {}, not {}", dtype_, dtype);
}

void Tensor::expect_size(std::int64_t size) const {
  if (size != size_) fail("a tensor of shape {} has {} elements, not {}", shape_, size_, size);
}

}  // namespace variate
