#pragma once
// Reductions in an order that the shapes alone decide.

#include "variate/executor/cuda/device/basics.h"
#include "variate/ops/combine.h"

namespace variate::device {

double widened(double);
double widened(float);
long widened(long);
long widened(int);

/// Combines elements of type T into totals of 64 bits.
template <Combine How, class T>
struct Reducer {
  using Total = decltype(widened(T()));
  static constexpr bool is_float = __is_same(Total, double);

  static Total identity() {
    if constexpr (How == Combine::sum || How == Combine::prod) {
      return How == Combine::sum ? 0 : 1;
    } else if constexpr (is_float) {
      return How == Combine::min ? math::infinity : -math::infinity;
    } else {
      return How == Combine::min ? 0x7fffffffffffffff : -0x7fffffffffffffff - 1;
    }
  }

  static Total combine(Total a, Total b) {
    if constexpr (How == Combine::max || How == Combine::min) {
      return How == Combine::max ? math::max(a, b) : math::min(a, b);
    } else if constexpr (is_float) {
      return How == Combine::sum ? a + b : a * b;
    } else {
      const unsigned long x = a, y = b;  // so that it wraps
      return How == Combine::sum ? x + y : x * y;
    }
  }
};

/// The total of each team's values, in its lane 0. Every thread of the block must call it.
template <class R, class Team>
typename R::Total team_total(typename R::Total value) {
  constexpr int span = Team::size * Team::spacing;
#pragma unroll
  for (int gap = Team::spacing; gap < span && gap < warp_threads; gap *= 2)
    value = R::combine(value, __shfl_xor_sync(~0U, value, gap));
  constexpr int gap = Team::spacing > warp_threads ? Team::spacing : warp_threads;
  if constexpr (gap < span) {
    exchange()[threadIdx.x] = __builtin_bit_cast(long, value);
    __syncthreads();
    for (int other = gap; Team::lane() == 0 && other < span; other += gap)
      value = R::combine(value, __builtin_bit_cast(typename R::Total, exchange()[threadIdx.x + other]));
    __syncthreads();
  }
  return value;
}

/// For each k of `kept`, a team of the block combines `term(k, l)` over `reduced` and calls `emit(k, total)`.
template <class R, class Team, class Term, class Emit>
void reduce(Range kept, Range reduced, Term term, Emit emit) {
  for (Index first = kept.begin; first < kept.end; first += Team::count) {
    const Index k = first + Team::number();
    typename R::Total total = R::identity();
    if (k < kept.end) {
#pragma unroll 4
      for (Index l = reduced.begin + Team::lane(); l < reduced.end; l += Team::size)
        total = R::combine(total, term(k, l));
    }
    total = team_total<R, Team>(total);
    if (k < kept.end && Team::lane() == 0) emit(k, total);
  }
}

/// The same across the grid, with the terms cut into slices: `emit(slice, k, total)`.
template <class R, class Team, class Term, class Emit>
void reduce_slices(Index kept, Index reduced, Index slices, Term term, Emit emit) {
  const Index groups = (kept + Team::count - 1) / Team::count, length = (reduced + slices - 1) / slices;
  for (Index task = blockIdx.x; task < groups * slices; task += gridDim.x) {
    const Index first = task % groups * Team::count, slice = task / groups;
    reduce<R, Team>({first, least(first + Team::count, kept)},
                    {slice * length, least((slice + 1) * length, reduced)}, term,
                    [&](Index k, typename R::Total total) { emit(slice, k, total); });
  }
}

}  // namespace variate::device
