#pragma once
// Dense linear algebra on float or double, in place. Nothing here allocates or throws.

#include <array>
#include <cstdint>

namespace variate::kernels {

/// Matrices up to this size are worked on side by side, one in each of so many lanes.
inline constexpr std::int64_t small_size = 16, lanes = 8;
/// For a factorization, that pays up to a larger size.
inline constexpr std::int64_t small_factorization = 32;

/// A matrix in memory. The steps to the next row and the next column are in elements. Its functions are
/// always inlined, since each instruction set's kernels use them.
template <class T>
struct MatrixView {
  static MatrixView dense(T* data, std::int64_t rows, std::int64_t columns) {
    return {data, rows, columns, columns, 1};
  }
  [[gnu::always_inline]] T& operator()(std::int64_t i, std::int64_t j) const {
    return data[i * down + j * across];
  }
  operator MatrixView<const T>() const { return {data, rows, columns, down, across}; }

  [[gnu::always_inline]] MatrixView transposed(bool flip = true) const {
    return flip ? MatrixView{data, columns, rows, across, down} : *this;
  }
  [[gnu::always_inline]] MatrixView block(std::int64_t i, std::int64_t j, std::int64_t height,
                                          std::int64_t width) const {
    return {data + i * down + j * across, height, width, down, across};
  }
  MatrixView shifted(std::int64_t offset) const { return {data + offset, rows, columns, down, across}; }

  T* data;
  std::int64_t rows, columns, down, across;
};

/// x y. One step of each matrix must be 1.
template <class T>
struct Product {
  /// One entry, slowly.
  [[gnu::always_inline]] double entry(std::int64_t i, std::int64_t j) const {
    double total = 0;
    for (std::int64_t l = 0; l < x.columns; ++l) {
      if (!strong || (x(i, l) != 0 && y(l, j) != 0)) total += x(i, l) * y(l, j);
    }
    return total;
  }

  MatrixView<const T> x, y;
  /// A term with a factor of 0 is 0, even against infinity or NaN.
  bool strong = false;
};

template <class T>
struct ProductsOf {
  /// `count` products of dense matrices that follow each other in memory.
  void (*multiply)(T* out, const Product<T>& first, std::int64_t count, bool shares_y);
  /// One step of `out` must be 1.
  void (*subtract)(const MatrixView<T>& out, const Product<T>& product);
  void (*add_to_totals)(double* totals, const Product<T>& product);
};

/// The kernels for matrix products, of which a back end has a set for each instruction set.
struct Products {
  template <class T>
  const ProductsOf<T>& of() const {
    if constexpr (sizeof(T) == sizeof(float)) {
      return of_float;
    } else {
      return of_double;
    }
  }

  ProductsOf<float> of_float;
  ProductsOf<double> of_double;
};

/// Where each lane's matrix lies, counted from the view. Spare lanes repeat another.
using LaneOffsets = std::array<std::int64_t, lanes>;

/// The triangle of a square matrix that a system is made of. No other element is read.
template <class T>
struct Triangle {
  MatrixView<const T> matrix;
  bool upper = false;
  /// The diagonal counts as 1.
  bool unit = false;
};

/// Replaces x by a⁻¹ x.
template <class T>
void solve(const Products& products, const Triangle<T>& a, MatrixView<T> x);
/// The same for a small system in each lane.
template <class T>
void solve_lanes(const Triangle<T>& a, const LaneOffsets& a_at, MatrixView<T> x, const LaneOffsets& x_at);
/// The same for one system, slowly, with 0 for any product or quotient that starts from a 0.
template <class T>
void solve_strongly(const Triangle<T>& a, MatrixView<T> x);

/// Replaces `count` dense n by n matrices by the Cholesky factors of their lower triangles. From the first
/// pivot that is not positive and finite, a factor's diagonal is NaN.
template <class T>
void factorize(const Products& products, T* matrices, std::int64_t n, std::int64_t count);

}  // namespace variate::kernels
