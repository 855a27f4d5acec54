#pragma once
// Inverts the cdf of a count with a small mean, by summing its masses from 0 up.

#include "variate/ops/math/scalar.h"

namespace variate::math {

template <class T>
class CountSearch {
 public:
  /// The mass is `at_zero` at 0, and grows by (a - b k) / (k + 1) from k to k + 1.
  VARIATE_INLINE void prepare(T at_zero, T a, T b, [[maybe_unused]] Mask<T> wanted) {
    at_zero_ = at_zero, a_ = a, b_ = b;
    if constexpr (has_table) {
      T mass = at_zero, cdf(0);
#pragma GCC unroll 64
      for (int k = 0; k < capacity; ++k) {
        table_[k] = cdf += mass;
        mass *= growth(k);
        if (k % stride < stride - 1) continue;
        length_ = k + 1;
        if (!any(wanted && cdf < T(0.995))) break;
      }
    }
  }

  /// The least count whose cdf reaches u, in the `wanted` lanes, and NaN in the others.
  VARIATE_INLINE T count_at(T u, Mask<T> wanted) const {
    T count(not_a_number);
    if constexpr (has_table) {
      T passed(0);
      for (int k = 0; k < length_; k += stride) passed += passed_of<stride>(table_ + k, u);
      count = select(wanted, passed, count);
      wanted = wanted && u > table_[length_ - 1];
      if (!any(wanted)) return count;
    }
    return select(wanted, search(u, wanted), count);
  }

 private:
  /// A pack would wait for its slowest lane and then mispredict the end. So it compares with a table of all
  /// but the cdf's tail, which gives the same counts as the search.
  static constexpr bool has_table = !IsScalar<T>;
  static constexpr int stride = 8, capacity = has_table ? 8 * stride : 1;

  VARIATE_INLINE T growth(int k) const { return (a_ - b_ * T(k)) * T(1.0 / (k + 1)); }

  template <int N>
  VARIATE_INLINE static T passed_of(const T* cdf, T u) {
    if constexpr (N == 1) {
      return select(u > *cdf, T(1), T(0));
    } else {
      return passed_of<N / 2>(cdf, u) + passed_of<N / 2>(cdf + N / 2, u);
    }
  }

  VARIATE_INLINE T search(T u, Mask<T> searching) const {
    T count(0), mass = at_zero_, cdf(0);
    for (int k = 0; any(searching); ++k) {
      cdf += mass;
      mass *= growth(k);
      // Masses that u cannot resolve end the search, in case rounding has left their sum short of it.
      searching = searching && u > cdf && mass > T(0x1p-60) * cdf;
      count = select(searching, T(k + 1), count);
    }
    return count;
  }

  T at_zero_, a_, b_, table_[capacity];
  int length_;
};

}  // namespace variate::math
