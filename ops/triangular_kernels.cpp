// Small systems are solved side by side, so that SIMD lanes are full at any size. A large one is cut into
// small blocks along its diagonal, and the rest of its work is matrix products.

#include <algorithm>
#include <cmath>

#include "variate/ops/matrix_kernels.h"

namespace variate::kernels {
namespace {

/// One number for each lane.
template <class T>
struct Pack {
  template <class Function>
  static Pack of(Function function) {
    Pack pack;
#pragma GCC unroll 8
    for (int lane = 0; lane < lanes; ++lane) pack.at[lane] = function(lane);
    return pack;
  }
  static Pack load(const T& first, const LaneOffsets& offsets) {
    return of([&](int lane) { return (&first)[offsets[lane]]; });
  }
  void store(T& first, const LaneOffsets& offsets) const {
#pragma GCC unroll 8
    for (int lane = 0; lane < lanes; ++lane) (&first)[offsets[lane]] = at[lane];
  }
  /// This, less the sum of `count` products.
  Pack less_dot(const Pack* a, const Pack* b, std::int64_t count) const {
    Pack rest = *this;
    for (std::int64_t i = 0; i < count; ++i)
      rest = of([&](int lane) { return rest.at[lane] - a[i].at[lane] * b[i].at[lane]; });
    return rest;
  }
  Pack operator/(const Pack& other) const {
    return of([&](int lane) { return at[lane] / other.at[lane]; });
  }

  alignas(16) T at[lanes];
};

/// A small lower triangle in each lane.
template <class T, std::int64_t Size>
class PackedTriangle {
 public:
  Pack<T>* row(std::int64_t i) { return packs_ + i * (i + 1) / 2; }

 private:
  Pack<T> packs_[Size * (Size + 1) / 2];
};

/// The offsets of `count` things that lie `step` apart.
LaneOffsets spaced(std::int64_t step, std::int64_t count) {
  LaneOffsets offsets;
  for (std::int64_t lane = 0; lane < lanes; ++lane) offsets[lane] = std::min(lane, count - 1) * step;
  return offsets;
}

template <class T>
MatrixView<T> upside_down(const MatrixView<T>& x) {
  return {&x(x.rows - 1, 0), x.rows, x.columns, -x.down, x.across};
}

// An upper-triangular system is a lower-triangular one, read from its last row and column.
template <class T>
MatrixView<const T> as_lower(const Triangle<T>& a) {
  return a.upper ? upside_down(upside_down(a.matrix).transposed()).transposed() : a.matrix;
}
template <class T>
MatrixView<T> as_lower(const Triangle<T>& a, const MatrixView<T>& x) {
  return a.upper ? upside_down(x) : x;
}

template <class T>
class SmallSolver {
 public:
  SmallSolver(const Triangle<T>& a, const LaneOffsets& offsets) {
    const MatrixView<const T> lower = as_lower(a);
    for (std::int64_t i = 0; i < lower.rows; ++i) {
      for (std::int64_t j = 0; j <= i; ++j) triangle_.row(i)[j] = Pack<T>::load(lower(i, j), offsets);
      if (a.unit) triangle_.row(i)[i] = Pack<T>::of([](int /*lane*/) { return T{1}; });
    }
  }

  /// `x` is in the order of a lower-triangular system.
  void solve_column(const MatrixView<T>& x, std::int64_t column, const LaneOffsets& offsets) {
    Pack<T> solved[small_size];
    for (std::int64_t i = 0; i < x.rows; ++i) {
      const Pack<T>* row = triangle_.row(i);
      solved[i] = Pack<T>::load(x(i, column), offsets).less_dot(row, solved, i) / row[i];
      solved[i].store(x(i, column), offsets);
    }
  }

 private:
  PackedTriangle<T, small_size> triangle_;
};

/// The lanes take neighbouring columns.
template <class T>
void solve_small(const Triangle<T>& a, const MatrixView<T>& x) {
  SmallSolver<T> solver(a, {});
  const MatrixView<T> ordered = as_lower(a, x);
  const LaneOffsets full = spaced(x.across, lanes);
  std::int64_t j = 0;
  for (; j + lanes <= x.columns; j += lanes) solver.solve_column(ordered, j, full);
  if (j < x.columns) solver.solve_column(ordered, j, spaced(x.across, x.columns - j));
}

/// NaN unless the pivot is positive and finite. The quotient sees to that, where a test would not vectorise.
template <class T>
Pack<T> pivot_root(const Pack<T>& pivot) {
  return Pack<T>::of([&](int lane) {
    const T d = pivot.at[lane];
    return std::sqrt(d) * (d / d);
  });
}

/// Touches only the lower triangles.
template <class T>
void factorize_lanes(const MatrixView<T>& a, const LaneOffsets& offsets) {
  PackedTriangle<T, small_factorization> factor;
  for (std::int64_t j = 0; j < a.rows; ++j) {
    Pack<T>* pivot_row = factor.row(j);
    pivot_row[j] = pivot_root(Pack<T>::load(a(j, j), offsets).less_dot(pivot_row, pivot_row, j));
    pivot_row[j].store(a(j, j), offsets);
    for (std::int64_t i = j + 1; i < a.rows; ++i) {
      Pack<T>* row = factor.row(i);
      row[j] = Pack<T>::load(a(i, j), offsets).less_dot(row, pivot_row, j) / pivot_row[j];
      row[j].store(a(i, j), offsets);
    }
  }
}

/// A first part of `n` that is a whole number of small blocks.
std::int64_t about_half(std::int64_t n) { return (n / small_size + 1) / 2 * small_size; }

template <class T>
void factorize_large(const Products& products, const MatrixView<T>& a) {
  const std::int64_t n = a.rows;
  if (n <= small_size) return factorize_lanes(a, {});
  const std::int64_t head = std::min(about_half(n), 4 * small_size), rest = n - head;
  const MatrixView<T> corner = a.block(0, 0, head, head), below = a.block(head, 0, rest, head);
  factorize_large(products, corner);
  solve(products, Triangle<T>{corner}, below.transposed());
  // Strips, so that little of the upper triangle is computed.
  for (std::int64_t i = 0; i < rest; i += head) {
    const std::int64_t height = std::min(head, rest - i), width = i + height;
    products.of<T>().subtract(a.block(head + i, head, height, width),
                              {below.block(i, 0, height, head), below.block(0, 0, width, head).transposed()});
  }
  factorize_large(products, a.block(head, head, rest, rest));
}

}  // namespace

template <class T>
void solve(const Products& products, const Triangle<T>& a, MatrixView<T> x) {
  const std::int64_t n = x.rows;
  if (n <= small_size) return solve_small(a, x);
  const std::int64_t head = about_half(n), rest = n - head;
  const std::int64_t first = a.upper ? rest : 0, second = a.upper ? 0 : head;
  const MatrixView<T> known = x.block(first, 0, head, x.columns),
                      unknown = x.block(second, 0, rest, x.columns);
  solve(products, Triangle<T>{a.matrix.block(first, first, head, head), a.upper, a.unit}, known);
  products.of<T>().subtract(unknown, {a.matrix.block(second, first, rest, head), known});
  solve(products, Triangle<T>{a.matrix.block(second, second, rest, rest), a.upper, a.unit}, unknown);
}

template <class T>
void solve_lanes(const Triangle<T>& a, const LaneOffsets& a_at, MatrixView<T> x, const LaneOffsets& x_at) {
  SmallSolver<T> solver(a, a_at);
  for (std::int64_t j = 0; j < x.columns; ++j) solver.solve_column(as_lower(a, x), j, x_at);
}

template <class T>
void solve_strongly(const Triangle<T>& a, MatrixView<T> x) {
  const MatrixView<const T> lower = as_lower(a);
  x = as_lower(a, x);
  for (std::int64_t column = 0; column < x.columns; ++column) {
    for (std::int64_t i = 0; i < x.rows; ++i) {
      T& value = x(i, column);
      for (std::int64_t j = 0; j < i; ++j) {
        if (lower(i, j) != 0 && x(j, column) != 0) value -= lower(i, j) * x(j, column);
      }
      if (value != 0 && !a.unit) value /= lower(i, i);
    }
  }
}

template <class T>
void factorize(const Products& products, T* matrices, std::int64_t n, std::int64_t count) {
  const auto member = [&](std::int64_t index) {
    return MatrixView<T>::dense(matrices + index * n * n, n, n);
  };
  for (std::int64_t first = 0; first < count; first += lanes) {
    const std::int64_t last = std::min(first + lanes, count);
    if (n <= small_factorization) factorize_lanes(member(first), spaced(n * n, last - first));
    for (std::int64_t at = first; n > small_factorization && at < last; ++at)
      factorize_large(products, member(at));
    for (std::int64_t i = 0; i < n; ++i) {
      for (std::int64_t j = i + 1; j < n; ++j) {
        for (std::int64_t at = first; at < last; ++at) member(at)(i, j) = 0;
      }
    }
  }
}

template void solve(const Products&, const Triangle<float>&, MatrixView<float>);
template void solve(const Products&, const Triangle<double>&, MatrixView<double>);
template void solve_lanes(const Triangle<float>&, const LaneOffsets&, MatrixView<float>, const LaneOffsets&);
template void solve_lanes(const Triangle<double>&, const LaneOffsets&, MatrixView<double>,
                          const LaneOffsets&);
template void solve_strongly(const Triangle<float>&, MatrixView<float>);
template void solve_strongly(const Triangle<double>&, MatrixView<double>);
template void factorize(const Products&, float*, std::int64_t, std::int64_t);
template void factorize(const Products&, double*, std::int64_t, std::int64_t);

}  // namespace variate::kernels
