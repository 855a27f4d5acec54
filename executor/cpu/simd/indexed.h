#pragma once

#include "variate/executor/cpu/kernels.h"
#include "variate/executor/cpu/simd/isa.h"

namespace variate::cpu::VARIATE_ISA {

inline constexpr std::int64_t no_fault = -1;

/// Calls `visit(position, partner)` for each element of an indexed tile, until an index is out of range.
template <class Visit>
VARIATE_INLINE std::int64_t for_each_indexed(const Strides strides, const std::int64_t* index,
                                             std::int64_t rows, std::int64_t columns, Visit visit) {
  const auto limit = static_cast<std::uint64_t>(strides.index_limit);
  const auto walk = [&](auto column_stride, auto index_stride) {
    for (std::int64_t row = 0, at = 0; row < rows; ++row) {
      std::int64_t partner = row * strides.row;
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
