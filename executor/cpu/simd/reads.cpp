#include "variate/executor/cpu/simd/entry_points.h"
#include "variate/executor/cpu/simd/indexed.h"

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
  if (strides.column == 0) {
    // Each row's last store runs over into the next row, which then overwrites it.
    for (std::int64_t row = 0; row < rows; ++row, out += columns) {
      const Vector<Word> copies = Word(in[row * strides.row]) - Vector<Word>{};
      std::memcpy(out, &copies, register_bytes);
      for (std::int64_t i = lanes; i < columns; i += lanes) std::memcpy(out + i, &copies, register_bytes);
    }
  } else if (strides.column == 1 && columns >= lanes) {
    for (std::int64_t row = 0; row < rows; ++row, out += columns, in += strides.row) {
      for (std::int64_t i = 0; i + lanes < columns; i += lanes) std::memcpy(out + i, in + i, register_bytes);
      std::memcpy(out + columns - lanes, in + columns - lanes, register_bytes);
    }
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
