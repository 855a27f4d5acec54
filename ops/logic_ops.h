#pragma once

#include "variate/ops/elementwise.h"
#include "variate/ops/math/scalar.h"

namespace variate::op {

struct Equal : Elementwise<2, Typing::comparison> {
  static constexpr auto name = "equal";
  template <class T>
  VARIATE_INLINE static Mask<T> eval(T x, T y) {
    return x == y;
  }
};

struct NotEqual : Elementwise<2, Typing::comparison> {
  static constexpr auto name = "not_equal";
  template <class T>
  VARIATE_INLINE static Mask<T> eval(T x, T y) {
    return x != y;
  }
};

struct LessThan : Elementwise<2, Typing::comparison> {
  static constexpr auto name = "less_than";
  template <class T>
  VARIATE_INLINE static Mask<T> eval(T x, T y) {
    return x < y;
  }
};

struct LessEqual : Elementwise<2, Typing::comparison> {
  static constexpr auto name = "less_equal";
  template <class T>
  VARIATE_INLINE static Mask<T> eval(T x, T y) {
    return x <= y;
  }
};

struct Within : Elementwise<3, Typing::comparison> {
  static constexpr auto name = "within";
  static constexpr auto params = "x low high";
  template <class T>
  VARIATE_INLINE static Mask<T> eval(T x, T low, T high) {
    return low < x && x < high;
  }
};

// The planner puts the next three in the place of their plain forms, which test every parameter and value.

struct WithinOrAt : Elementwise<3, Typing::predicate> {
  static constexpr auto name = "within_or_at";
  static constexpr auto params = Within::params;
  template <class T>
  VARIATE_INLINE static Mask<T> eval(T x, T low, T high) {
    return low <= x && x <= high;
  }
};

struct Outside : Elementwise<3, Typing::predicate> {
  static constexpr auto name = "outside";
  static constexpr auto params = Within::params;
  template <class T>
  VARIATE_INLINE static Mask<T> eval(T x, T low, T high) {
    return x < low || high < x;
  }
};

struct HasFraction : Elementwise<1, Typing::predicate> {
  static constexpr auto name = "has_fraction";
  template <class T>
  VARIATE_INLINE static Mask<T> eval(T x) {
    return floor(x) < x;
  }
};

struct IsFinite : Elementwise<1, Typing::predicate> {
  static constexpr auto name = "isfinite";
  template <class T>
  VARIATE_INLINE static Mask<T> eval(T x) {
    return isfinite(x);
  }
};

struct IsNan : Elementwise<1, Typing::predicate> {
  static constexpr auto name = "isnan";
  template <class T>
  VARIATE_INLINE static Mask<T> eval(T x) {
    return isnan(x);
  }
};

struct LogicalAnd : Elementwise<2, Typing::logic> {
  static constexpr auto name = "logical_and";
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return x & y;
  }
};

struct LogicalOr : Elementwise<2, Typing::logic> {
  static constexpr auto name = "logical_or";
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return x | y;
  }
};

struct LogicalNot : Elementwise<1, Typing::logic> {
  static constexpr auto name = "logical_not";
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return !x;
  }
};

struct Where : Elementwise<3, Typing::choice> {
  static constexpr auto name = "where";
  static constexpr auto params = "condition x y";
  template <class T>
  VARIATE_INLINE static T eval(Mask<T> condition, T x, T y) {
    if constexpr (__is_same(T, bool)) {
      return y ^ (condition & (x ^ y));  // in this form the loop vectorises
    } else {
      return select(condition, x, y);
    }
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E condition, E /*x*/, E /*y*/, E /*z*/) {
    return {E(), where(condition, g, 0), where(condition, 0, g)};
  }
};

using Logic = List<Equal, NotEqual, LessThan, LessEqual, Within, WithinOrAt, Outside, HasFraction, IsFinite,
                   IsNan, LogicalAnd, LogicalOr, LogicalNot, Where>;

}  // namespace variate::op
