// Strided reads and reductions.

#include "variate/executor/cpu/simd/entry_points.h"
#include "variate/executor/cpu/simd/lanes.h"

namespace variate::cpu::VARIATE_ISA {
namespace {

constexpr std::int64_t no_fault = -1;

/// Calls `visit(position, partner)` for each element of an indexed tile, until an index is out of range.
template <class Visit>
VARIATE_INLINE std::int64_t for_each_indexed(const Tile tile, Visit visit) {
  for (std::int64_t row = 0, at = 0; row < tile.rows; ++row) {
    std::int64_t partner = row * tile.row_stride;
    for (const std::int64_t end = at + tile.columns; at < end; ++at, partner += tile.column_stride) {
      std::int64_t index = tile.index[at];
      if (static_cast<std::uint64_t>(index) >= static_cast<std::uint64_t>(tile.index_limit)) [[unlikely]] {
        if (index >= 0 || index < -tile.index_limit) return at;
        index += tile.index_limit;
      }
      visit(at, partner + index * tile.index_stride);
    }
  }
  return no_fault;
}

template <class T>
std::int64_t read(const Tile& given) {
  const Tile tile = given;  // a copy, which the stores below cannot alias
  T* out = reinterpret_cast<T*>(tile.dense);
  const T* in = reinterpret_cast<const T*>(tile.strided);
  if (tile.index != nullptr)
    return for_each_indexed(tile, [&](auto at, auto partner) { out[at] = in[partner]; });
  using Word = std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>;
  constexpr std::int64_t lanes = register_bytes / sizeof(T);
  if (tile.column_stride == 0) {
    // Each row's last store runs over into the next row, which then overwrites it.
    for (std::int64_t row = 0; row < tile.rows; ++row, out += tile.columns) {
      const Vector<Word> copies = Word(in[row * tile.row_stride]) - Vector<Word>{};
      std::memcpy(out, &copies, register_bytes);
      for (std::int64_t i = lanes; i < tile.columns; i += lanes)
        std::memcpy(out + i, &copies, register_bytes);
    }
  } else if (tile.column_stride == 1 && tile.columns >= lanes) {
    for (std::int64_t row = 0; row < tile.rows; ++row, out += tile.columns, in += tile.row_stride) {
      for (std::int64_t i = 0; i + lanes < tile.columns; i += lanes)
        std::memcpy(out + i, in + i, register_bytes);
      std::memcpy(out + tile.columns - lanes, in + tile.columns - lanes, register_bytes);
    }
  } else if (tile.rows > tile.columns) {
    for (std::int64_t i = 0; i < tile.columns; ++i, in += tile.column_stride) {
      for (std::int64_t row = 0; row < tile.rows; ++row)
        out[row * tile.columns + i] = in[row * tile.row_stride];
    }
  } else {
    for (std::int64_t row = 0; row < tile.rows; ++row, out += tile.columns, in += tile.row_stride) {
      for (std::int64_t i = 0; i < tile.columns; ++i) out[i] = in[i * tile.column_stride];
    }
  }
  return no_fault;
}

template <Combine How, class T>
struct Reduction {
  static constexpr bool is_real = std::is_floating_point_v<T>;
  using Wide = std::conditional_t<is_real, double, T>;
  /// A product in float32 could overflow on the way, so it stays wide and scalar.
  static constexpr bool uses_packs = is_real && How != Combine::prod;
  static constexpr Wide highest = is_real ? Wide(math::infinity) : Wide(INT64_MAX);
  static constexpr Wide lowest = is_real ? -highest : Wide(INT64_MIN);
  static constexpr Wide identity = How == Combine::sum    ? 0
                                   : How == Combine::prod ? 1
                                   : How == Combine::max  ? lowest
                                                          : highest;

  template <class V>
  VARIATE_INLINE static V combine(V a, V b) {
    using math::max, math::min;
    if constexpr (How == Combine::sum) return a + b;
    if constexpr (How == Combine::prod) return a * b;
    return How == Combine::max ? max(a, b) : min(a, b);
  }

  /// Combines `count` packs that lie `stride` apart, in four chains to hide the latency.
  template <class P>
  VARIATE_INLINE static P combine_packs(P total, const T* in, std::int64_t count, std::int64_t stride) {
    std::int64_t i = 0;
    if (count >= 4) {
      P a = P::load(in), b = P::load(in + stride), c = P::load(in + 2 * stride), d = P::load(in + 3 * stride);
      for (i = 4; i + 4 <= count; i += 4) {
        const T* at = in + i * stride;
        a = combine(a, P::load(at)), b = combine(b, P::load(at + stride));
        c = combine(c, P::load(at + 2 * stride)), d = combine(d, P::load(at + 3 * stride));
      }
      total = combine(total, combine(combine(a, b), combine(c, d)));
    }
    for (; i < count; ++i) total = combine(total, P::load(in + i * stride));
    return total;
  }

  /// Reduces each dense row, and calls `emit(row, total)`.
  template <class Emit>
  VARIATE_INLINE static void across(const T* in, std::int64_t rows, std::int64_t columns, Emit emit) {
    if constexpr (uses_packs) {
      using P = Pack<T>;
      const std::int64_t full = (columns - 1) / P::size;  // the packs before the last
      const PackMask<T> in_last = first_lanes<T>(columns - full * P::size);
      for (std::int64_t row = 0; columns > 2 && row < rows; ++row, in += columns) {
        const P last = select(in_last, P::load(in + full * P::size), P(T(identity)));
        emit(row, fold(combine_packs(last, in, full, P::size), [](P a, P b) { return combine(a, b); }));
      }
      if (columns > 2) return;
    }
    for (std::int64_t row = 0; row < rows; ++row, in += columns) {
      Wide total = in[0];
      for (std::int64_t i = 1; i < columns; ++i) total = combine<Wide>(total, in[i]);
      emit(row, total);
    }
  }

  /// Combines all dense rows into one row of totals.
  VARIATE_INLINE static void down(Wide* totals, const T* in, std::int64_t rows, std::int64_t columns) {
    using P = Pack<T>;
    for (std::int64_t first = 0; first < columns; first += P::size) {
      const P part = combine_packs(P(T(identity)), in + first, rows, columns);
      const std::int64_t count = math::min<std::int64_t>(P::size, columns - first);
      for (std::int64_t i = 0; i < count; ++i)
        totals[first + i] = combine<Wide>(totals[first + i], part.lanes[i]);
    }
  }

  static std::int64_t accumulate(const Tile& given) {
    const Tile tile = given;
    const T* in = reinterpret_cast<const T*>(tile.dense);
    Wide* totals = reinterpret_cast<Wide*>(tile.strided);
    const auto add_to = [&](std::int64_t partner, Wide value) {
      totals[partner] = combine(totals[partner], value);
    };
    if (tile.index != nullptr)
      return for_each_indexed(tile, [&](auto at, auto partner) { add_to(partner, in[at]); });
    if (tile.column_stride == 0) {
      across(in, tile.rows, tile.columns,
             [&](std::int64_t row, Wide total) { add_to(row * tile.row_stride, total); });
      return no_fault;
    }
    if constexpr (uses_packs) {
      if (tile.column_stride == 1 && tile.row_stride == 0 && tile.rows >= 8) {
        down(totals, in, tile.rows, tile.columns);
        return no_fault;
      }
    }
    for (std::int64_t row = 0; row < tile.rows; ++row, in += tile.columns, totals += tile.row_stride) {
      if (tile.column_stride == 1) {
#pragma omp simd
        for (std::int64_t i = 0; i < tile.columns; ++i) add_to(i, in[i]);
      } else {
        for (std::int64_t i = 0; i < tile.columns; ++i) add_to(i * tile.column_stride, in[i]);
      }
    }
    return no_fault;
  }

  static void start(std::byte* totals, std::int64_t count) {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) reinterpret_cast<Wide*>(totals)[i] = identity;
  }
  static void merge(std::byte* totals, const std::byte* more, std::int64_t count) {
    Wide* into = reinterpret_cast<Wide*>(totals);
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i)
      into[i] = combine(into[i], reinterpret_cast<const Wide*>(more)[i]);
  }
  static void finish(std::byte* out, const std::byte* totals, std::int64_t count) {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i)
      reinterpret_cast<T*>(out)[i] = static_cast<T>(reinterpret_cast<const Wide*>(totals)[i]);
  }
  static void reduce_rows(std::byte* out, const std::byte* in, std::int64_t rows, std::int64_t columns) {
    across(reinterpret_cast<const T*>(in), rows, columns,
           [&](std::int64_t row, auto total) { reinterpret_cast<T*>(out)[row] = static_cast<T>(total); });
  }

  static constexpr ReductionKernels kernels{start, accumulate, merge, finish, reduce_rows};
};

template <Combine How>
ReductionKernels kernels_for(DType dtype) {
  if (dtype == DType::float32) return Reduction<How, float>::kernels;
  return dtype == DType::float64 ? Reduction<How, double>::kernels : Reduction<How, std::int64_t>::kernels;
}

}  // namespace

TileKernel read_kernel(DType dtype) {
  return with_type(dtype, []<class T>(T) -> TileKernel { return read<T>; });
}

ReductionKernels reduction_kernels(Combine combine, DType dtype) {
  switch (combine) {
    case Combine::sum: return kernels_for<Combine::sum>(dtype);
    case Combine::prod: return kernels_for<Combine::prod>(dtype);
    case Combine::max: return kernels_for<Combine::max>(dtype);
    default: return kernels_for<Combine::min>(dtype);
  }
}

}  // namespace variate::cpu::VARIATE_ISA
