#pragma once
// Conversions between Tensors and Eigen's matrices and arrays.

#include <Eigen/Core>

#include "variate/core/error.h"
#include "variate/core/tensor.h"

namespace variate {

template <class T>
using RowMajorMatrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Vector types have one dimension, and the others two.
template <class Derived>
Shape shape_of(const Eigen::DenseBase<Derived>& values) {
  return Derived::IsVectorAtCompileTime ? Shape{values.size()} : Shape{values.rows(), values.cols()};
}

/// A copy of any Eigen expression, whatever its storage order.
template <class Derived>
Tensor from_eigen(const Eigen::DenseBase<Derived>& values) {
  using T = typename Derived::Scalar;
  Tensor tensor(dtype_of<T>, shape_of(values));
  Eigen::Map<RowMajorMatrix<T>>(tensor.data<T>(), values.rows(), values.cols()) = values.derived().matrix();
  return tensor;
}

/// A view of a vector or a row-major matrix, with no copy.
template <class Plain>
requires(bool(Plain::IsVectorAtCompileTime) || bool(Plain::IsRowMajor)) &&
    std::derived_from<Plain, Eigen::PlainObjectBase<std::remove_const_t<Plain>>> Tensor
    view_of(Plain& values) {
  return Tensor::view(values.data(), shape_of(values));
}

/// A tensor of rank 2 or less as a matrix, with no copy; a vector is a column. The tensor must outlive it.
template <Element T>
Eigen::Map<const RowMajorMatrix<T>> as_eigen(const Tensor& tensor) {
  const Shape& shape = tensor.shape();
  if (shape.rank() > 2) throw Error("a tensor of shape " + to_string(shape) + " is not a matrix");
  return {tensor.values<T>().data(), shape.empty() ? 1 : shape[0], shape.rank() == 2 ? shape[1] : 1};
}

}  // namespace variate
