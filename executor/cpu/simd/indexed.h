#pragma once

#include "variate/executor/cpu/kernels.h"
#include "variate/executor/cpu/simd/isa.h"

namespace variate::cpu::VARIATE_ISA {

inline constexpr std::int64_t no_fault = -1;

/// Whether all these indices are one number, below `limit` and not negative.
VARIATE_INLINE bool picks_one_row(const std::int64_t* index, std::int64_t count, std::uint64_t limit) {
  if (index[0] != index[1] || static_cast<std::uint64_t>(index[0]) >= limit) return false;
  constexpr std::int64_t lanes = sizeof(Words) / sizeof(*index);
  Words differences{}, some;
  for (std::int64_t i = 0; i < count; i += lanes) {
    std::memcpy(&some, index + (i + lanes < count ? i : count - lanes), sizeof(some));
    differences |= some ^ static_cast<unsigned long long>(index[0]);
  }
  unsigned long long any = 0;
  for (int lane = 0; lane < lanes; ++lane) any |= differences[lane];
  return any == 0;
}

/// Calls `visit(position, partner)` for each element of an indexed tile, until an index is out of range.
template <class Visit>
VARIATE_INLINE std::int64_t for_each_indexed(const Strides strides, const std::int64_t* index,
                                             std::int64_t rows, std::int64_t columns, Visit visit) {
  const auto limit = static_cast<std::uint64_t>(strides.index_limit);
  const auto walk = [&](auto column_stride, auto index_stride) {
    for (std::int64_t row = 0, at = 0; row < rows; ++row) {
      std::int64_t partner = row * strides.row;
      if (column_stride == 1 && columns >= 8 && picks_one_row(index + at, columns, limit)) {
        partner += index[at] * index_stride;
#pragma omp simd
        for (std::int64_t i = 0; i < columns; ++i) visit(at + i, partner + i);
        at += columns;
        continue;
      }
#pragma GCC unroll 4
      for (const std::int64_t end = at + columns; at < end; ++at, partner += column_stride) {
        auto position = static_cast<std::uint64_t>(index[at]);
        if (position >= limit) [[unlikely]] {
          position += limit;
          if (index[at] >= 0 || position >= limit) return at;
        }
        visit(at, partner + static_cast<std::int64_t>(position) * index_stride);
      }
    }
    return no_fault;
  };
  // Looking up single numbers is by far the commonest case, and needs no arithmetic.
  if (strides.column == 0 && strides.index == 1)
    return walk(std::integral_constant<int, 0>(), std::integral_constant<int, 1>());
  return walk(strides.column, strides.index);
}

}  // namespace variate::cpu::VARIATE_ISA
