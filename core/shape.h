#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

namespace variate {

/// A dimension that the feed sets.
inline constexpr std::int64_t dynamic = -1;

/// The dimensions of a tensor, or any other list with a number for each axis. It never allocates.
class Shape {
 public:
  static constexpr int max_rank = 12;

  Shape() = default;
  Shape(std::initializer_list<std::int64_t> dims) : Shape(std::span(dims.begin(), dims.size())) {}
  Shape(const std::vector<std::int64_t>& dims) : Shape(std::span(dims)) {}
  explicit Shape(std::span<const std::int64_t> dims) {
    for (const std::int64_t dim : dims) push_back(dim);
  }
  static Shape filled(int rank, std::int64_t dim);

  int rank() const { return rank_; }
  bool empty() const { return rank_ == 0; }
  std::int64_t operator[](int axis) const { return dims_[axis]; }
  std::int64_t& operator[](int axis) { return dims_[axis]; }
  std::int64_t back() const { return dims_[rank_ - 1]; }
  const std::int64_t* begin() const { return dims_.data(); }
  const std::int64_t* end() const { return dims_.data() + rank_; }
  std::int64_t* begin() { return dims_.data(); }
  std::int64_t* end() { return dims_.data() + rank_; }
  void push_back(std::int64_t dim) {
    if (rank_ == max_rank) fail_rank();
    dims_[rank_++] = dim;
  }

  bool contains(std::int64_t dim) const { return std::find(begin(), end(), dim) != end(); }
  bool is_static() const { return !contains(dynamic); }
  /// The number of elements, or `dynamic`. Throws if it is past the limit of 2^56.
  std::int64_t size() const;

  /// The first `count` dimensions.
  Shape head(int count) const { return Shape(std::span(begin(), begin() + count)); }
  /// The dimensions from `axis` on.
  Shape from(int axis) const { return Shape(std::span(begin() + axis, end())); }
  /// The last `count` dimensions.
  Shape tail(int count) const { return from(rank_ - count); }
  /// Without the dimensions of size 1, which do not affect how elements lie in memory.
  Shape squeezed() const;

  friend bool operator==(const Shape& a, const Shape& b) {
    return a.rank_ == b.rank_ && std::mismatch(a.begin(), a.end(), b.begin()).first == a.end();
  }
  /// One list after the other.
  friend Shape operator+(Shape a, const Shape& b) {
    for (const std::int64_t dim : b) a.push_back(dim);
    return a;
  }

 private:
  [[noreturn]] static void fail_rank();

  /// First, to share a cache line with the few dimensions that most shapes have.
  int rank_ = 0;
  std::array<std::int64_t, max_rank> dims_{};
};

std::string to_string(const Shape& shape);

/// NumPy's broadcasting. A dynamic dimension is taken to fit; the planner checks it once it is known.
Shape broadcast(const Shape& a, const Shape& b);

/// Whether two dimensions may turn out to be the same.
constexpr bool may_equal(std::int64_t a, std::int64_t b) { return a == b || a == dynamic || b == dynamic; }
inline bool may_match(const Shape& a, const Shape& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), may_equal);
}

/// `axis` counted from the front; a negative one counts from the end.
int axis_index(std::int64_t axis, int rank);

/// The strides, in elements, of a dense row-major tensor.
Shape dense_strides(const Shape& shape);

/// The coordinates of the element at row-major position `flat`.
Shape unravel(std::int64_t flat, const Shape& shape);

}  // namespace variate
