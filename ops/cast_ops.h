#pragma once

#include "variate/ops/elementwise.h"
#include "variate/ops/math/scalar.h"

namespace variate::op {

template <class To>
struct Cast : Elementwise<1, Typing::conversion> {
  static constexpr bool to_float = __is_same(To, float) || __is_same(To, double);
  static constexpr auto name = __is_same(To, bool) ? "to_bool"
                               : to_float          ? (sizeof(To) == 4 ? "to_float32" : "to_float64")
                                                   : (sizeof(To) == 4 ? "to_int32" : "to_int64");
  template <class T>
  VARIATE_INLINE static To eval(T x) {
    if constexpr (to_float || __is_same(To, bool) || !(__is_same(T, float) || __is_same(T, double))) {
      return static_cast<To>(x);
    } else {
      // C++ leaves a float past the integer's range undefined, and processors disagree on it.
      constexpr auto most = static_cast<To>(sizeof(To) == 4 ? 0x7fffffff : 0x7fffffffffffffff);
      constexpr auto bound = static_cast<T>(sizeof(To) == 4 ? 0x1p31 : 0x1p63);
      return isnan(x) ? 0 : x >= bound ? most : x <= -bound ? -most - 1 : static_cast<To>(x);
    }
  }
};

using Casts = List<Cast<float>, Cast<double>, Cast<int>, Cast<long>, Cast<bool>>;

}  // namespace variate::op
