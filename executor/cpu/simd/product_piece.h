#pragma once
// A part of a matrix product, and how its sums reach the result.

#include "variate/executor/cpu/simd/squares.h"
#include "variate/ops/matrix_kernels.h"

namespace variate::cpu::VARIATE_ISA {

using variate::kernels::MatrixView;
using variate::kernels::Product;

enum class Write { set, add, subtract, add_to_totals };

/// The result lies in rows that are `out_step` apart: in `totals` for `add_to_totals`, and otherwise in
/// `out`.
template <class T>
struct Piece : Product<T> {
  using P = Pack<T>;

  Write how;
  T* out;
  double* totals;
  std::int64_t out_step;

  VARIATE_INLINE std::int64_t depth() const { return this->x.columns; }

  /// Calls `f` with pieces of at most `most` terms of each sum. Short sums stay in cache, and round less.
  template <class F>
  VARIATE_INLINE void for_each_slice(std::int64_t most, F f) const {
    if (depth() <= most) return f(*this);
    Piece slice = *this;
    for (std::int64_t l = 0; l < depth(); l += most) {
      const std::int64_t terms = depth() - l < most ? depth() - l : most;
      slice.x = this->x.block(0, l, this->x.rows, terms);
      slice.y = this->y.block(l, 0, terms, this->y.columns);
      f(slice);
      if (how == Write::set) slice.how = Write::add;
    }
  }

  /// Asks for the entries that a tile will be added to.
  template <int Rows>
  VARIATE_INLINE void prefetch(std::int64_t i, std::int64_t j) const {
    if (how != Write::add && how != Write::subtract) return;
#pragma GCC unroll 8
    for (int row = 0; row < Rows; ++row) __builtin_prefetch(out + (i + row) * out_step + j);
  }

  /// Writes the sums of a tile whose corner is entry (i, j). Those past the last column are dropped.
  template <int Rows, int Packs>
  VARIATE_INLINE void write(const P (&sums)[Rows][Packs], std::int64_t i, std::int64_t j) const {
    P probe = sums[0][0];
#pragma GCC unroll 24
    for (int at = 1; at < Rows * Packs; ++at) probe += this->strong ? sums[at / Packs][at % Packs] : P(T(0));
    const bool must_mend = this->strong && any(isnan(probe));
    const std::int64_t left = this->y.columns - j, columns = left < Packs * P::size ? left : Packs * P::size;
    const auto for_each_pack = [&](T* to, std::int64_t step, auto put) {
#pragma GCC unroll 24
      for (int at = 0; at < Rows * Packs; ++at)
        put(sums[at / Packs][at % Packs], to + at / Packs * step + at % Packs * P::size);
    };
    const auto store = [](P sum, T* to) { sum.store(to); };
    if (how != Write::add_to_totals && !must_mend) {
      T* corner = out + i * out_step + j;
      const P sign = T(how == Write::subtract ? -1 : 1);
      const auto add = [&](P sum, T* to) { fma(sign, sum, P::load(to)).store(to); };
      if (columns == Packs * P::size)
        return how == Write::set ? for_each_pack(corner, out_step, store)
                                 : for_each_pack(corner, out_step, add);
      if (Packs == 1 && how == Write::set)
        return for_each_pack(corner, out_step, [&](P sum, T* to) { store_first(sum, columns, to); });
    }
    alignas(P) T numbers[Rows * Packs * P::size];
    for_each_pack(numbers, Packs * P::size, store);
    const MatrixView<T> tile{numbers, Rows, columns, Packs * P::size, 1};
    if (must_mend) mend(tile, i, j);
    merge(tile, i, j);
  }

 private:
  /// Sums each NaN again, without the terms that have a factor of 0.
  __attribute__((noinline, cold)) void mend(const MatrixView<T>& tile, std::int64_t i, std::int64_t j) const {
    for (std::int64_t row = 0; row < tile.rows; ++row) {
      for (std::int64_t column = 0; column < tile.columns; ++column) {
        if (__builtin_isnan(tile(row, column))) tile(row, column) = this->entry(i + row, j + column);
      }
    }
  }

  __attribute__((noinline)) void merge(const MatrixView<T>& tile, std::int64_t i, std::int64_t j) const {
    const std::int64_t rows = tile.rows, columns = tile.columns, step = out_step;
    const std::int64_t whole = columns / P::size * P::size;
    const auto update = [&](auto* to, auto sign) {
      const T* from = tile.data;
      for (std::int64_t row = 0; row < rows; ++row, to += step, from += tile.down) {
        for (std::int64_t first = 0; first < whole; first += P::size) {
#pragma omp simd
          for (int lane = 0; lane < P::size; ++lane) to[first + lane] += sign * from[first + lane];
        }
        for (std::int64_t column = whole; column < columns; ++column) to[column] += sign * from[column];
      }
    };
    if (how == Write::add_to_totals) return update(totals + i * step + j, T(1));
    if (how != Write::set) return update(out + i * step + j, how == Write::add ? T(1) : T(-1));
    T* to = out + i * step + j;
    const T* from = tile.data;
    for (std::int64_t row = 0; row < rows; ++row, to += step, from += tile.down) {
      for (std::int64_t first = 0; first < whole; first += P::size) P::load(from + first).store(to + first);
      copy_few<P::size / 2>(to + whole, from + whole, columns - whole);
    }
  }
};

}  // namespace variate::cpu::VARIATE_ISA
