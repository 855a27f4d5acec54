#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "variate/core/dtype.h"
#include "variate/core/shape.h"

namespace variate {

/// Dense row-major numbers, either owned or a view of the caller's memory. Copies share the elements.
class Tensor {
 public:
  /// No elements.
  Tensor() = default;
  /// Owned and uninitialised.
  Tensor(DType dtype, const Shape& shape);
  /// A scalar.
  template <Element T>
  explicit Tensor(T value) : Tensor(dtype_of<T>, {}) {
    *data<T>() = value;
  }
  /// A copy of `values`, in one dimension.
  template <Element T>
  Tensor(const std::vector<T>& values) : Tensor(values, {std::ssize(values)}) {}
  /// A copy of `values`, in row-major order.
  template <Element T>
  Tensor(const std::vector<T>& values, const Shape& shape) : Tensor(dtype_of<T>, shape) {
    expect_size(std::ssize(values));
    std::copy(values.begin(), values.end(), data<T>());
  }

  /// The caller's memory, which must outlive every copy of the view. A view of const data is read-only.
  template <class T>
  requires Element<std::remove_const_t<T>>
  static Tensor view(T* data, const Shape& shape) {
    return {dtype_of<std::remove_const_t<T>>, shape, data, !std::is_const_v<T>};
  }

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  std::int64_t size() const { return size_; }
  std::int64_t byte_size() const { return size_ * size_of(dtype_); }
  /// Whether no one else can reach the elements.
  bool is_sole_owner() const { return owner_.use_count() == 1; }

  const std::byte* bytes() const { return data_; }
  /// Throws for a read-only view.
  std::byte* writable_bytes();
  /// The elements. T must match the dtype.
  template <Element T>
  std::span<const T> values() const {
    expect_dtype(dtype_of<T>);
    return {reinterpret_cast<const T*>(data_), static_cast<std::size_t>(size_)};
  }
  /// The elements, to write to. T must match the dtype.
  template <Element T>
  T* data() {
    expect_dtype(dtype_of<T>);
    return reinterpret_cast<T*>(writable_bytes());
  }

  /// The elements converted to T, as `to` does.
  template <Element T>
  std::vector<T> to_vector() const {
    const Tensor converted = to(dtype_of<T>);
    return {converted.values<T>().begin(), converted.values<T>().end()};
  }
  /// The only element, converted to T as `to` does.
  template <Element T>
  T item() const {
    expect_size(1);
    return dtype_ == dtype_of<T> ? values<T>()[0] : to(dtype_of<T>).template values<T>()[0];
  }

  /// The same numbers in another dtype. Floats are rounded; a number that does not fit is an error.
  Tensor to(DType dtype) const;
  /// The same elements under another shape.
  Tensor reshaped(const Shape& shape) const;
  /// An owned copy.
  Tensor clone() const;

 private:
  Tensor(DType dtype, const Shape& shape, const void* data, bool writable);
  void expect_dtype(DType dtype) const;
  void expect_size(std::int64_t size) const;

  std::shared_ptr<std::byte[]> owner_;
  std::byte* data_ = nullptr;
  Shape shape_{0};
  std::int64_t size_ = 0;
  DType dtype_ = DType::float64;
  bool writable_ = true;
};

}  // namespace variate
