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

/// In the precision of the weights, which vectorises.
template <class T>
double rough_total(const T* weights, long count) {
  constexpr long lanes = 8;
  T part[lanes] = {};
  long i = 0;
  for (; i + lanes <= count; i += lanes) {
#pragma GCC unroll 8
    for (long lane = 0; lane < lanes; ++lane) part[lane] += weights[i + lane];
  }
  T total = ((part[0] + part[4]) + (part[2] + part[6])) + ((part[1] + part[5]) + (part[3] + part[7]));
  for (; i < count; ++i) total += weights[i];
  return total;
}

/// Walks a few weights to where their sum reaches `target(total)`, with no branch to mispredict.
template <class T, class Target>
VARIATE_INLINE long search_group(const T* weights, long count, Target target) {
  double total = 0, sum = 0;
  for (long i = 0; i < count; ++i) total += weights[i];
  const double goal = min(target(total), total);
  long found = 0;
  for (long i = 0; i + 1 < count; ++i) found += (sum += weights[i]) < goal ? 1 : 0;
  return found;
}

/// Given the weights. Rough totals pick a group of them, and only that group is walked through.
template <class T>
long search_weights(const T* weights, long length, double share) {
  constexpr long group = 64;
  if (length <= group) return search_group(weights, length, [&](double total) { return share * total; });
  const auto count_from = [&](long i) { return min(group, length - i); };
  double total = 0, before = 0, own = 0;
  for (long i = 0; i < length; i += group) total += rough_total(weights + i, count_from(i));
  const double target = share * total;
  long first = 0;
  for (;; first += group, before += own) {
    own = rough_total(weights + first, count_from(first));
    if (before + own >= target || first + group >= length) break;
  }
  // Scaled, the rough total's error is spread over the group, and does not all fall to its last weight.
  return first + search_group(weights + first, count_from(first),
                              [&](double exact) { return (target - before) * (exact / own); });
}

}  // namespace variate::math
