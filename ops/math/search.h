#pragma once
// Which element of a row a share of the row's total falls in.

#include "variate/ops/math/scalar.h"

namespace variate::math {

/// Given the running sums: a bisection with no branch to mispredict.
template <class T>
long search_running_sums(const T* sums, long length, double share) {
  const double target = share * sums[length - 1];
  long first = 0;
  for (; length > 1; length -= length / 2) first += sums[first + length / 2 - 1] < target ? length / 2 : 0;
  return first;
}

template <class T>
double group_total(const T* weights, long count) {
  constexpr long lanes = 8;
  T partial[lanes] = {};
  long i = 0;
  for (; i + lanes <= count; i += lanes) {
#pragma GCC unroll 8
    for (long lane = 0; lane < lanes; ++lane) partial[lane] += weights[i + lane];
  }
  double total = 0;
  for (; i < count; ++i) total += weights[i];
  for (const T part : partial) total += part;
  return total;
}

/// Given the weights. They are summed in groups, which vectorises, and only one group is walked through.
template <class T>
long search_weights(const T* weights, long length, double share) {
  constexpr long group = 64;
  const auto total_from = [&](long i) { return group_total(weights + i, min(group, length - i)); };
  double total = 0, before = 0;
  for (long i = 0; i < length; i += group) total += total_from(i);
  const double target = share * total;
  long first = 0;
  for (; first + group < length; first += group) {
    const double after = before + total_from(first);
    if (after >= target) break;
    before = after;
  }
  // Added one by one, the group may round to just short of the target: its last weight above 0 then wins.
  long found = first;
  for (long i = first; i < min(first + group, length) && before < target; ++i) {
    if (weights[i] > 0) found = i;
    before += weights[i];
  }
  return found;
}

}  // namespace variate::math
