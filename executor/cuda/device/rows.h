#pragma once
// The ops on whole rows. Those that take a Range give each unit of it to a team, and every thread of the
// block must call them.

#include "variate/executor/cuda/device/reduce.h"
#include "variate/ops/math/search.h"

namespace variate::device {

/// Calls `work(unit, is_real)`. A team with no unit left still goes through the others' waits.
template <class Team, class Work>
void for_each_unit(Range units, Work work) {
  for (Index first = units.begin; first < units.end; first += Team::count)
    work(first + Team::number(), first + Team::number() < units.end);
}

/// The sum of x[i] y[j] over `length` pairs. If `strong`, a NaN is summed again without the factors of 0.
template <class T, class X, class Y>
T dot(X x, Index i, Index x_step, Y y, Index j, Index y_step, Index length, bool strong) {
  T total = 0;
  for (Index l = 0; l < length; ++l) total = math::fma(x[i + l * x_step], y[j + l * y_step], total);
  if (!strong || !math::isnan(total)) return total;
  total = 0;
  for (Index l = 0; l < length; ++l) {
    const T a = x[i + l * x_step], b = y[j + l * y_step];
    if (a != 0 && b != 0) total += a * b;
  }
  return total;
}

/// A unit is a line of `length` terms, `inner` apart.
template <class Team, class In, class T>
void running_sums(Range lines, In in, Output<T> out, Index length, Index inner, bool reverse) {
  using R = Reducer<Combine::sum, T>;
  using Total = typename R::Total;
  constexpr Index run = 8;
  for_each_unit<Team>(lines, [&](Index line, bool is_real) {
    const Index start = line / inner * length * inner + line % inner;
    const auto at = [&](Index j) { return start + (reverse ? length - 1 - j : j) * inner; };
    // Each lane takes a run of terms. Its sums are the total before the run plus its own, added in order, so
    // that sums of positive terms never fall.
    Total carried = 0;
    for (Index piece = 0; piece < length; piece += run * Team::size) {
      const Index begin = piece + run * Team::lane(), end = is_real ? least(begin + run, length) : 0;
      Total before = carried, own = 0;
      if constexpr (Team::size > 1) {
        for (Index j = begin; j < end; ++j) own = R::combine(own, in[at(j)]);
        exchange()[threadIdx.x] = __builtin_bit_cast(long, own);
        Team::wait();
        const long* totals = exchange() + Team::number() * Team::size;
        for (Index lane = 0; lane < Team::size; ++lane) {
          if (lane == Team::lane()) before = carried;
          carried = R::combine(carried, __builtin_bit_cast(Total, totals[lane]));
        }
        Team::wait();
        own = 0;
      }
      for (Index j = begin; j < end; ++j)
        out[at(j)] = T(R::combine(before, own = R::combine(own, in[at(j)])));
      if constexpr (Team::size == 1) carried = R::combine(before, own);
    }
  });
}

/// A unit is an n by n matrix. From the first pivot that is not positive and finite, the diagonal is NaN,
/// and `failed(unit)` is called.
template <class Team, class In, class T, class Failed>
void cholesky(Range matrices, In in, Output<T> out, Index n, Failed failed) {
  for_each_unit<Team>(matrices, [&](Index matrix, bool is_real) {
    const Index start = matrix * n * n, rows = is_real ? n : 0;
    // The factor is built transposed, so that a team reads neighbouring elements.
    const auto factor = [&](Index i, Index j) -> T& { return out[start + j * n + i]; };
    for (Index j = 0; j < n; ++j) {
      for (Index i = j + Team::lane(); i < rows; i += Team::size) {
        T rest = in[start + i * n + j];
        for (Index l = 0; l < j; ++l) rest -= factor(i, l) * factor(j, l);
        factor(i, j) = i == j ? math::sqrt(rest) * (rest / rest) : rest;
      }
      Team::wait();
      for (Index i = j + 1 + Team::lane(); i < rows; i += Team::size) factor(i, j) /= factor(j, j);
      Team::wait();
    }
    for (Index j = 0; j < n; ++j) {
      for (Index i = j + 1 + Team::lane(); i < rows; i += Team::size) {
        factor(j, i) = factor(i, j);
        factor(i, j) = 0;
      }
    }
    if (is_real && Team::lane() == 0 && math::isnan(factor(n - 1, n - 1))) failed(matrix);
  });
}

struct SolveMode {
  bool upper, transpose, unit, strong;
};

/// A unit is one of the k columns of a system. `x_of` and `y_of` give the matrices that a system is made of.
template <class Team, class X, class Y, class T, class XOf, class YOf>
void solve(Range columns, X x, Y y, Output<T> out, Index n, Index k, SolveMode mode, XOf x_of, YOf y_of) {
  for_each_unit<Team>(columns, [&](Index column, bool is_real) {
    const Index system = column / k, rows = is_real ? n : 0;
    const Index x_start = x_of(system) * n * n, y_start = y_of(system) * n * k + column % k;
    // An upper-triangular system is a lower-triangular one, read from its last row and column.
    const auto row = [&](Index i) { return mode.upper != mode.transpose ? n - 1 - i : i; };
    const auto a = [&](Index i, Index j) {
      return x[x_start + (mode.transpose ? row(j) * n + row(i) : row(i) * n + row(j))];
    };
    const auto z = [&](Index i) -> T& { return out[(system * n + row(i)) * k + column % k]; };
    for (Index i = Team::lane(); i < rows; i += Team::size) z(i) = y[y_start + row(i) * k];
    for (Index j = 0; j < n; ++j) {
      // A row stays with one lane throughout.
      if (is_real && j % Team::size == Team::lane() && !mode.unit && !(mode.strong && z(j) == 0))
        z(j) /= a(j, j);
      Team::wait();
      for (Index i = j / Team::size * Team::size + Team::lane(); i < rows; i += Team::size) {
        if (i > j && !(mode.strong && (a(i, j) == 0 || z(j) == 0))) z(i) -= a(i, j) * z(j);
      }
    }
  });
}

}  // namespace variate::device
