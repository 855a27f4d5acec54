#include "variate/executor/cpu/simd/entry_points.h"
#include "variate/executor/cpu/simd/indexed.h"
#include "variate/executor/cpu/simd/squares.h"

namespace variate::cpu::VARIATE_ISA {
namespace {

template <Combine How, class T, class Total = T>
struct Reduction {
  static constexpr bool is_real = std::is_floating_point_v<T>;
  /// A product in float32 could overflow on the way, so it stays wide and scalar.
  static constexpr bool uses_packs = is_real && How != Combine::prod;
  static constexpr Total highest = is_real ? Total(math::infinity) : Total(INT64_MAX);
  static constexpr Total lowest = is_real ? -highest : Total(INT64_MIN);
  static constexpr Total identity = How == Combine::sum    ? 0
                                    : How == Combine::prod ? 1
                                    : How == Combine::max  ? lowest
                                                           : highest;

  /// The most packs that are combined in their own precision before they join a wide total.
  static constexpr std::int64_t max_run = 64;

  template <class V>
  VARIATE_INLINE static V combine(V a, V b) {
    using math::max, math::min;
    if constexpr (How == Combine::sum) return a + b;
    if constexpr (How == Combine::prod) return a * b;
    return How == Combine::max ? max(a, b) : min(a, b);
  }

  /// An extreme takes one instruction where there is no NaN, and a sum on the side shows whether there was.
  /// Takes the packs in fours, and returns how many it combined into `total`: none if that sum is NaN.
  template <class P>
  VARIATE_INLINE static std::int64_t combine_unless_nan(P& total, const T* in, std::int64_t count,
                                                        std::int64_t stride) {
    const auto pick = [](P x, P y) {
      return P((How == Combine::max ? x.lanes > y.lanes : x.lanes < y.lanes) ? x.lanes : y.lanes);
    };
    P extreme = T(identity), probe = T(0);
    std::int64_t i = 0;
    for (; i + 4 <= count; i += 4, in += 4 * stride) {
      const auto load = [&](int at) { return P(in_register(P::load(in + at * stride).lanes)); };
      const P a = load(0), b = load(1), c = load(2), d = load(3);
      extreme = pick(extreme, pick(pick(a, b), pick(c, d)));
      probe += (a + b) + (c + d);
    }
    if (any(isnan(probe))) return 0;
    total = combine(total, extreme);
    return i;
  }

  /// Combines `count` packs that lie `stride` apart, in four chains to hide the latency.
  template <class P>
  VARIATE_INLINE static P combine_packs(P total, const T* in, std::int64_t count, std::int64_t stride) {
    std::int64_t i = 0;
    if (count >= 4 && How != Combine::sum) {
      i = combine_unless_nan(total, in, count, stride);
    } else if (count >= 4) {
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
        const auto folded = [&](P start, std::int64_t first) -> Total {
          const P part =
              combine_packs(start, in + first * P::size, math::min(max_run, full - first), P::size);
          return fold(part, [](P a, P b) { return combine(a, b); });
        };
        Total total = folded(last, 0);
        for (std::int64_t first = max_run; first < full; first += max_run)
          total = combine(total, folded(P(T(identity)), first));
        emit(row, total);
      }
      if (columns > 2) return;
    }
    for (std::int64_t row = 0; row < rows; ++row, in += columns) {
      Total total = in[0];
      for (std::int64_t i = 1; i < columns; ++i) total = combine<Total>(total, in[i]);
      emit(row, total);
    }
  }

  /// Reduces as many short rows at a time as a pack has lanes, and returns how many it did.
  template <int... Lane>
  VARIATE_INLINE static std::int64_t across_short(T* out, const T* in, std::int64_t rows,
                                                  std::int64_t columns,
                                                  std::integer_sequence<int, Lane...> /*lanes*/) {
    using P = Pack<T>;
    const std::int64_t last = (columns - 1) / P::size * P::size;
    const PackMask<T> in_last = first_lanes<T>(columns - last);
    std::int64_t row = 0;
    for (; columns <= 32 * P::size && row + P::size <= rows; row += P::size, in += P::size * columns) {
      P packs[] = {select(in_last, P::load(in + Lane * columns + last), P(T(identity)))...};
      for (std::int64_t i = 0; i < last; i += P::size)
        ((packs[Lane] = combine(packs[Lane], P::load(in + Lane * columns + i))), ...);
      fold_each<P::size>(packs, [](P a, P b) { return combine(a, b); }).store(out + row);
    }
    return row;
  }

  /// The same for rows of at most `Width` elements, several of which share a pack.
  template <int Width>
  VARIATE_INLINE static std::int64_t across_narrow(T* out, const T* in, std::int64_t rows, int columns) {
    using P = Pack<T>;
    if constexpr (Width > 2) {
      if (2 * columns <= Width) return across_narrow<Width / 2>(out, in, rows, columns);
    }
    constexpr int abreast = P::size / Width;
    const LaneIndex<T> lane = own_lanes<T>(), spread = lane / Width * columns + lane % Width;
    const auto is_filled = lane % Width < columns;
    std::int64_t row = 0;
    for (; row + P::size <= rows; row += P::size) {
      P packs[Width];
#pragma GCC unroll 8
      for (int i = 0; i < Width; ++i, in += abreast * columns)
        packs[i] = P(is_filled ? permute(P::load(in), spread).lanes : P(T(identity)).lanes);
      const P totals = fold_each<Width>(packs, [](P a, P b) { return combine(a, b); });
      permute(totals, lane % abreast * Width + lane / abreast).store(out + row);
    }
    return row;
  }

  /// Combines all dense rows into one row of totals.
  VARIATE_INLINE static void down(Total* totals, const T* in, std::int64_t rows, std::int64_t columns) {
    using P = Pack<T>;
    for (std::int64_t first = 0; first < columns; first += P::size) {
      T part[P::size];
      combine_packs(P(T(identity)), in + first, rows, columns).store(part);
      if (first + P::size <= columns) {
#pragma omp simd
        for (int i = 0; i < P::size; ++i) totals[first + i] = combine<Total>(totals[first + i], part[i]);
      } else {
        for (std::int64_t i = first; i < columns; ++i) totals[i] = combine<Total>(totals[i], part[i - first]);
      }
    }
  }

  /// The same for rows so short that several fit in a pack. Returns how many it did.
  VARIATE_INLINE static std::int64_t down_narrow(Total* totals, const T* in, std::int64_t rows, int columns) {
    using P = Pack<T>;
    const int abreast = P::size / columns, width = abreast * columns;
    const std::int64_t packs = rows / abreast;
    Total wide[P::size];
    start(reinterpret_cast<std::byte*>(wide), P::size);
    for (std::int64_t first = 0; first < packs; first += max_run) {
      const P part = combine_packs(P(T(identity)), in + first * width,
                                   math::min<std::int64_t>(max_run, packs - first), width);
#pragma omp simd
      for (int i = 0; i < P::size; ++i) wide[i] = combine<Total>(wide[i], part.lanes[i]);
    }
    for (int i = 0; i < columns; ++i) {
      Total total = totals[i];
      for (int lane = i; lane < width; lane += columns) total = combine(total, wide[lane]);
      totals[i] = total;
    }
    return packs * abreast;
  }

  static std::int64_t accumulate(const Strides& given, std::byte* dense, std::byte* strided,
                                 const std::int64_t* index, std::int64_t rows, std::int64_t columns) {
    const Strides strides = given;
    const T* in = reinterpret_cast<const T*>(dense);
    Total* totals = reinterpret_cast<Total*>(strided);
    const auto add_to = [&](std::int64_t partner, Total value) {
      totals[partner] = combine(totals[partner], value);
    };
    if (index != nullptr)
      return for_each_indexed(strides, index, rows, columns,
                              [&](auto at, auto partner) { add_to(partner, in[at]); });
    if (strides.column == 0) {
      across(in, rows, columns, [&](std::int64_t row, Total total) { add_to(row * strides.row, total); });
      return no_fault;
    }
    if constexpr (uses_packs) {
      if (strides.column == 1 && strides.row == 0 && rows >= 4) {
        const bool is_narrow = 2 * columns <= Pack<T>::size && rows >= max_run;
        for (std::int64_t row = is_narrow ? down_narrow(totals, in, rows, columns) : 0; row < rows;
             row += max_run)
          down(totals, in + row * columns, math::min(max_run, rows - row), columns);
        return no_fault;
      }
    }
    if (columns < 8 && rows > columns) {
      for (std::int64_t i = 0; i < columns; ++i) {
#pragma GCC unroll 4
        for (std::int64_t row = 0; row < rows; ++row)
          add_to(row * strides.row + i * strides.column, in[row * columns + i]);
      }
      return no_fault;
    }
    for (std::int64_t row = 0; row < rows; ++row, in += columns, totals += strides.row) {
      if (strides.column == 1) {
#pragma omp simd
        for (std::int64_t i = 0; i < columns; ++i) add_to(i, in[i]);
      } else {
#pragma GCC unroll 4
        for (std::int64_t i = 0; i < columns; ++i) add_to(i * strides.column, in[i]);
      }
    }
    return no_fault;
  }

  static void start(std::byte* totals, std::int64_t count) {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) reinterpret_cast<Total*>(totals)[i] = identity;
  }
  static void merge(std::byte* totals, const std::byte* more, std::int64_t count) {
    Total* into = reinterpret_cast<Total*>(totals);
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i)
      into[i] = combine(into[i], reinterpret_cast<const Total*>(more)[i]);
  }
  static void finish(std::byte* out, const std::byte* totals, std::int64_t count) {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i)
      reinterpret_cast<T*>(out)[i] = static_cast<T>(reinterpret_cast<const Total*>(totals)[i]);
  }
  static void reduce_rows(std::byte* result, const std::byte* dense, std::int64_t rows,
                          std::int64_t columns) {
    T* out = reinterpret_cast<T*>(result);
    const T* in = reinterpret_cast<const T*>(dense);
    std::int64_t done = 0;
    if constexpr (uses_packs) {
      done = can_permute && 2 * columns <= Pack<T>::size
                 ? across_narrow<Pack<T>::size / 2>(out, in, rows, columns)
                 : across_short(out, in, rows, columns, LaneNumbers<T>());
    }
    across(in + done * columns, rows - done, columns,
           [&](std::int64_t row, auto total) { out[done + row] = static_cast<T>(total); });
  }

  static constexpr ReductionKernels kernels{start, accumulate, merge, finish, reduce_rows};
};

template <Combine How>
ReductionKernels kernels_for(DType dtype, bool wide) {
  if (dtype == DType::float32)
    return wide ? Reduction<How, float, double>::kernels : Reduction<How, float>::kernels;
  return dtype == DType::float64 ? Reduction<How, double>::kernels : Reduction<How, std::int64_t>::kernels;
}

}  // namespace

ReductionKernels reduction_kernels(Combine combine, DType dtype, bool wide) {
  switch (combine) {
    case Combine::sum: return kernels_for<Combine::sum>(dtype, wide);
    case Combine::prod: return kernels_for<Combine::prod>(dtype, wide);
    case Combine::max: return kernels_for<Combine::max>(dtype, wide);
    default: return kernels_for<Combine::min>(dtype, wide);
  }
}

}  // namespace variate::cpu::VARIATE_ISA
