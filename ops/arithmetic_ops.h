#pragma once

#include "variate/ops/elementwise.h"
#include "variate/ops/math/scalar.h"

namespace variate::op {

struct Add : Elementwise<2, Typing::number> {
  static constexpr auto name = "add";
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return x + y;
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E /*x*/, E /*y*/, E /*z*/) {
    return {g, g};
  }
};

struct Subtract : Elementwise<2, Typing::number> {
  static constexpr auto name = "subtract";
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return x - y;
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E /*x*/, E /*y*/, E /*z*/) {
    return {g, -g};
  }
};

struct Multiply : Elementwise<2, Typing::number> {
  static constexpr auto name = "multiply";
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return x * y;
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y, E /*z*/) {
    return {g * y, g * x};
  }
};

struct Divide : Elementwise<2> {
  static constexpr auto name = "divide";
  static constexpr int cost = 3;
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return x / y;
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E /*x*/, E y, E z) {
    return {g / y, -(g / y) * z};
  }
};

/// A primitive with the product rule: built from `where`, it would lose its slope where a factor is 0.
struct StrongMultiply : Elementwise<2> {
  static constexpr auto name = "strong_multiply";
  using UnlessNan = Multiply;
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return select(isnan(x * y) && (x == T(0) || y == T(0)), T(0), x * y);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y, E /*z*/) {
    return {g * y, g * x};
  }
};

struct StrongDivide : Elementwise<2> {
  static constexpr auto name = "strong_divide";
  using UnlessNan = Divide;
  static constexpr int cost = 3;
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return select(isnan(x / y) && x == T(0), T(0), x / y);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E /*x*/, E y, E z) {
    return {g / y, -(g / y) * z};
  }
};

struct Negative : Elementwise<1, Typing::number> {
  static constexpr auto name = "negative";
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return -x;
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E /*x*/, E /*y*/) {
    return {-g};
  }
};

struct Square : Elementwise<1, Typing::number> {
  static constexpr auto name = "square";
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return x * x;
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * 2 * x};
  }
};

struct Sqrt : Elementwise<1> {
  static constexpr auto name = "sqrt";
  static constexpr int cost = 4;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return sqrt(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E /*x*/, E y) {
    return {g * 0.5 / y};
  }
};

struct Reciprocal : Elementwise<1> {
  static constexpr auto name = "reciprocal";
  static constexpr int cost = 3;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return T(1) / x;
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E /*x*/, E y) {
    return {-g * y * y};
  }
};

struct Abs : Elementwise<1, Typing::number> {
  static constexpr auto name = "abs";
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return abs(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * sign(x)};
  }
};

struct Sign : Elementwise<1, Typing::number> {
  static constexpr auto name = "sign";
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return select(x > T(0), T(1), select(x < T(0), T(-1), x));
  }
};

struct Floor : Elementwise<1> {
  static constexpr auto name = "floor";
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return floor(x);
  }
};

struct Ceil : Elementwise<1> {
  static constexpr auto name = "ceil";
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return ceil(x);
  }
};

struct Minimum : Elementwise<2, Typing::number> {
  static constexpr auto name = "minimum";
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return min(x, y);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y, E /*z*/) {
    return {where(x < y, g, 0), where(x < y, 0, g)};
  }
};

struct Maximum : Elementwise<2, Typing::number> {
  static constexpr auto name = "maximum";
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return max(x, y);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y, E /*z*/) {
    return {where(x > y, g, 0), where(x > y, 0, g)};
  }
};

using Arithmetic = List<Add, Subtract, Multiply, Divide, StrongMultiply, StrongDivide, Negative, Square, Sqrt,
                        Reciprocal, Abs, Sign, Floor, Ceil, Minimum, Maximum>;

}  // namespace variate::op
