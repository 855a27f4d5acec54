#include "variate/core/shape.h"

#include <fmt/ranges.h>

#include "variate/core/fail.h"

namespace variate {

Shape Shape::filled(int rank, std::int64_t dim) {
  Shape shape;
  for (int axis = 0; axis < rank; ++axis) shape.push_back(dim);
  return shape;
}

void Shape::fail_rank() { fail("a tensor can have at most {} dimensions", max_rank); }

std::int64_t Shape::size() const {
  constexpr std::int64_t limit = std::int64_t{1} << 56;
  std::int64_t product = 1;  // of the positive dimensions, so that strides cannot overflow either
  bool is_empty = false, is_dynamic = false;
  for (const std::int64_t dim : *this) {
    if (dim < dynamic) fail("shape {} has a negative dimension", *this);
    is_empty |= dim == 0;
    is_dynamic |= dim == dynamic;
    if (dim > 0 && (__builtin_mul_overflow(product, dim, &product) || product > limit)) {
      fail("shape {} has more than 2^56 elements", *this);
    }
  }
  return is_empty ? 0 : is_dynamic ? dynamic : product;
}

Shape Shape::squeezed() const {
  Shape kept;
  for (const std::int64_t dim : *this) {
    if (dim != 1) kept.push_back(dim);
  }
  return kept;
}

std::string to_string(const Shape& shape) {
  return fmt::format("[{}]", fmt::join(shape.begin(), shape.end(), ", "));
}

Shape broadcast(const Shape& a, const Shape& b) {
  const Shape& shorter = a.rank() < b.rank() ? a : b;
  Shape result = a.rank() < b.rank() ? b : a;
  for (int axis = 0; axis < shorter.rank(); ++axis) {
    std::int64_t& dim = result[result.rank() - shorter.rank() + axis];
    const std::int64_t other = shorter[axis];
    if (other == 1 || other == dim) continue;
    if (dim == 1 || dim == dynamic) {
      dim = other;
    } else if (other != dynamic) {
      fail("shapes {} and {} do not broadcast", a, b);
    }
  }
  return result;
}

int axis_index(std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) fail("axis {} is out of range for a tensor of rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Shape dense_strides(const Shape& shape) {
  Shape strides = shape;
  std::int64_t stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

Shape unravel(std::int64_t flat, const Shape& shape) {
  Shape coordinates = shape;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    coordinates[axis] = flat % shape[axis];
    flat /= shape[axis];
  }
  return coordinates;
}

}  // namespace variate
