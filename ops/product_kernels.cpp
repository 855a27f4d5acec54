#include <Eigen/Core>
#include <algorithm>

#include "variate/ops/matrix_kernels.h"

namespace variate::kernels {
namespace {

template <class T>
using RowMajor = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class Matrix>
using Strided = Eigen::Map<Matrix, 0, Eigen::OuterStride<>>;

/// Whether the matrix is stored row by row. A single row or column with both steps 1 counts as a column.
template <class T>
bool lies_in_rows(const MatrixView<T>& x) {
  return x.across == 1 && (x.down != 1 || x.columns == 1);
}

template <class T, class Use>
void with_eigen_map(const MatrixView<const T>& x, Use use) {
  if (lies_in_rows(x)) return use(Strided<const RowMajor<T>>(x.data, x.rows, x.columns, x.down));
  use(Strided<const Eigen::MatrixX<T>>(x.data, x.rows, x.columns, x.across));
}

/// With its width known, a row of the result stays in registers.
template <int Width, class T>
void multiply_narrow(T* out, MatrixView<const T> x, MatrixView<const T> y, std::int64_t count,
                     bool shares_y) {
  const std::int64_t depth = y.rows;
  T copy[small_size * Width];
  const T* y_rows = y.data;
  for (std::int64_t member = 0; member < count; ++member) {
    if (y.across == 1) {
      y_rows = y.data;
    } else if (member == 0 || !shares_y) {
      for (std::int64_t l = 0; l < depth; ++l) {
#pragma GCC unroll 8
        for (int j = 0; j < Width; ++j) copy[l * Width + j] = y(l, j);
      }
      y_rows = copy;
    }
    for (std::int64_t i = 0; i < x.rows; ++i, out += Width) {
      T row[Width] = {};
      for (std::int64_t l = 0; l < depth; ++l) {
        const T weight = x(i, l);
#pragma GCC unroll 8
        for (int j = 0; j < Width; ++j) row[j] += weight * y_rows[l * Width + j];
      }
#pragma GCC unroll 8
      for (int j = 0; j < Width; ++j) out[j] = row[j];
    }
    x.data += x.rows * depth;
    y.data += shares_y ? 0 : depth * Width;
  }
}

}  // namespace

template <class T>
void add_product(MatrixView<T> out, Sign sign, MatrixView<const T> x, MatrixView<const T> y) {
  if (out.across != 1) return add_product(out.transposed(), sign, y.transposed(), x.transposed());
  // Eigen packs its factors on the stack while they are this small, and on the heap past that.
  constexpr std::int64_t tile = 128;
  for (std::int64_t i = 0; i < out.rows; i += tile) {
    for (std::int64_t j = 0; j < out.columns; j += tile) {
      const std::int64_t rows = std::min(tile, out.rows - i), columns = std::min(tile, out.columns - j);
      Strided<RowMajor<T>> part(&out(i, j), rows, columns, out.down);
      for (std::int64_t l = 0; l < x.columns; l += tile) {
        const std::int64_t depth = std::min(tile, x.columns - l);
        with_eigen_map(x.block(i, l, rows, depth), [&](const auto& left) {
          with_eigen_map(y.block(l, j, depth, columns), [&](const auto& right) {
            // A scalar factor would make Eigen copy a single row to the heap.
            if (sign == Sign::plus) {
              part.noalias() += left * right;
            } else {
              part.noalias() -= left * right;
            }
          });
        });
      }
    }
  }
}

template <class T>
void multiply_small(T* out, MatrixView<const T> x, MatrixView<const T> y, std::int64_t count, bool shares_y) {
  static constexpr std::array by_width{multiply_narrow<1, T>, multiply_narrow<2, T>, multiply_narrow<3, T>,
                                       multiply_narrow<4, T>, multiply_narrow<5, T>, multiply_narrow<6, T>,
                                       multiply_narrow<7, T>, multiply_narrow<8, T>};
  if (y.columns > 0) by_width[y.columns - 1](out, x, y, count, shares_y);
}

template void add_product(MatrixView<float>, Sign, MatrixView<const float>, MatrixView<const float>);
template void add_product(MatrixView<double>, Sign, MatrixView<const double>, MatrixView<const double>);
template void multiply_small(float*, MatrixView<const float>, MatrixView<const float>, std::int64_t, bool);
template void multiply_small(double*, MatrixView<const double>, MatrixView<const double>, std::int64_t, bool);

}  // namespace variate::kernels
