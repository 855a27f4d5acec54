#include "variate/executor/cpu/simd/entry_points.h"
#include "variate/executor/cpu/simd/indexed.h"
#include "variate/executor/cpu/simd/squares.h"

namespace variate::cpu::VARIATE_ISA {
namespace {

/// Calls `f` with `count`: as a constant if it is 2, 3 or 4, so that the compiler can use shuffles.
template <class F>
VARIATE_INLINE void with_small(std::int64_t count, F f) {
  switch (count) {
    case 2: return f(std::integral_constant<std::int64_t, 2>());
    case 3: return f(std::integral_constant<std::int64_t, 3>());
    case 4: return f(std::integral_constant<std::int64_t, 4>());
    default: return f(count);
  }
}

template <class T>
VARIATE_INLINE void copy_run(T* out, const T* in, std::int64_t stride, std::int64_t count) {
  with_small(stride, [&](auto step) {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) out[i] = in[i * step];
  });
}

template <class T>
VARIATE_INLINE void copy_short_rows(T* out, const T* in, const Strides strides, std::int64_t rows,
                                    std::int64_t columns) {
  with_small(columns, [&]<class Width>(Width width) {
    if constexpr (std::is_integral_v<Width>) {
      for (std::int64_t i = 0; i < width; ++i) {
#pragma GCC unroll 4
        for (std::int64_t row = 0; row < rows; ++row)
          out[row * width + i] = in[row * strides.row + i * strides.column];
      }
    } else {
      const auto copy = [&](auto row_stride) {
#pragma omp simd
        for (std::int64_t row = 0; row < rows; ++row) {
#pragma GCC unroll 4
          for (std::int64_t i = 0; i < Width::value; ++i)
            out[row * width + i] = in[row * row_stride + i * strides.column];
        }
      };
      strides.row == 1 ? copy(std::integral_constant<std::int64_t, 1>()) : copy(strides.row);
    }
  });
}

template <int Copies, class T>
void repeat_each(T* out, const T* in, std::int64_t count) {
#pragma omp simd
  for (std::int64_t at = 0; at < count; ++at) {
#pragma GCC unroll 4
    for (int i = 0; i < Copies; ++i) out[at * Copies + i] = in[at];
  }
}

/// Stores `Bytes` at a time. Each row's last store runs over into the next row, which then overwrites it.
template <int Bytes, class T>
void fill_rows(T* out, const T* in, std::int64_t stride, std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t step = Bytes / sizeof(T);
  const auto fill = [&](std::int64_t row, std::int64_t column, T value) {
    const Vector<T> copies = value - Vector<T>{};
    std::memcpy(out + row * columns + column, &copies, Bytes);
  };
  // A loop along a short row would take longer than its stores. The last column goes first, so that the
  // others overwrite what it runs over into.
  if (columns <= 4 * step && rows > 4) {
    for (std::int64_t column = (columns - 1) / step * step; column >= 0; column -= step) {
#pragma GCC unroll 4
      for (std::int64_t row = 0; row < rows; ++row) fill(row, column, in[row * stride]);
    }
    return;
  }
  for (std::int64_t row = 0; row < rows; ++row) {
    const T value = in[row * stride];
    for (std::int64_t column = 0; column < columns; column += step) fill(row, column, value);
  }
}

/// A pack of elements makes `copies` packs, so every store is a whole one. Returns how many elements it took.
template <class T>
VARIATE_INLINE std::int64_t repeat_in_packs(T* out, const T* in, std::int64_t count, int copies) {
  using P = Pack<T>;
  constexpr int fraction_bits = 20;
  const int reciprocal = (1 << fraction_bits) / copies + 1;
  const std::int64_t whole = count / P::size * P::size;
  LaneIndex<T> source = own_lanes<T>() * reciprocal;
  for (int i = 0; i < copies; ++i, out += P::size, source += P::size * reciprocal) {
#pragma GCC unroll 2
    for (std::int64_t at = 0; at < whole; at += P::size)
      permute(P::load(in + at), source >> fraction_bits).store(out + at * copies);
  }
  return whole;
}

/// Goes square by square. The last of a row or a column overlaps the one before.
template <class T>
VARIATE_INLINE void copy_transposed(T* out, const T* in, std::int64_t stride, std::int64_t rows,
                                    std::int64_t columns) {
  constexpr int size = Pack<T>::size;
  for (std::int64_t next_column = 0; next_column < columns; next_column += size) {
    const std::int64_t column = next_column + size <= columns ? next_column : columns - size;
    for (std::int64_t next_row = 0; next_row < rows; next_row += size) {
      const std::int64_t row = next_row + size <= rows ? next_row : rows - size;
      Pack<T> square[size];
#pragma GCC unroll 16
      for (int i = 0; i < size; ++i) square[i] = Pack<T>::load(in + (column + i) * stride + row);
      transpose(square);
#pragma GCC unroll 16
      for (int i = 0; i < size; ++i) square[i].store(out + (row + i) * columns + column);
    }
  }
}

template <class T>
__attribute__((flatten)) std::int64_t read(const Strides& given, std::byte* dense, std::byte* strided,
                                           const std::int64_t* index, std::int64_t rows,
                                           std::int64_t columns) {
  const Strides strides = given;  // a copy, which the stores below cannot alias
  T* out = reinterpret_cast<T*>(dense);
  const T* in = reinterpret_cast<const T*>(strided);
  if (index != nullptr)
    return for_each_indexed(strides, index, rows, columns,
                            [&](auto at, auto partner) { out[at] = in[partner]; });
  using Word = std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>;
  constexpr std::int64_t lanes = register_bytes / sizeof(T);
  if constexpr (std::is_floating_point_v<T>) {
    if (strides.row == 1 && strides.column > 1 && rows >= lanes && columns >= lanes && columns > 4) {
      copy_transposed(out, in, strides.column, rows, columns);
      return no_fault;
    }
    if (can_permute && strides.column == 0 && strides.row == 1 && rows >= lanes && columns < 3 * lanes &&
        columns % lanes != 0) {
      const std::int64_t done = repeat_in_packs(out, in, rows, columns);
      out += done * columns, in += done, rows -= done;
    }
  }
  if (strides.column == 0 && strides.row == 1 && columns >= 2 && columns <= 4 && rows > lanes) {
    const auto repeat = columns == 2   ? repeat_each<2, Word>
                        : columns == 3 ? repeat_each<3, Word>
                                       : repeat_each<4, Word>;
    repeat(reinterpret_cast<Word*>(out), reinterpret_cast<const Word*>(in), rows);
  } else if (strides.column == 0) {
    // A store that is no wider than it need be seldom straddles two cache lines.
    const auto fill = columns * sizeof(T) <= 16 ? fill_rows<16, Word> : fill_rows<register_bytes, Word>;
    fill(reinterpret_cast<Word*>(out), reinterpret_cast<const Word*>(in), strides.row, rows, columns);
  } else if (strides.column == 1 && columns >= lanes) {
    for (std::int64_t row = 0; row < rows; ++row, out += columns, in += strides.row) {
#pragma GCC unroll 4
      for (std::int64_t i = 0; i + lanes < columns; i += lanes) std::memcpy(out + i, in + i, register_bytes);
      std::memcpy(out + columns - lanes, in + columns - lanes, register_bytes);
    }
  } else if (strides.column == 1 && strides.row >= columns && rows > lanes) {
    // Each store runs over into the next row. The last rows are copied exactly, so no load leaves the tensor.
    for (const T* end = out + (rows - lanes) * columns; out < end; out += columns, in += strides.row)
      std::memcpy(out, in, register_bytes);
    copy_short_rows(out, in, strides, lanes, columns);
  } else if (rows > columns) {
    copy_short_rows(out, in, strides, rows, columns);
  } else {
    for (std::int64_t row = 0; row < rows; ++row)
      copy_run(out + row * columns, in + row * strides.row, strides.column, columns);
  }
  return no_fault;
}

}  // namespace

TileKernel read_kernel(DType dtype) {
  return with_type(dtype, []<class T>(T) -> TileKernel { return read<T>; });
}

}  // namespace variate::cpu::VARIATE_ISA
