#pragma once
// The circular and the hyperbolic functions.

#include "variate/ops/elementwise.h"
#include "variate/ops/math/logistic.h"

namespace variate::op {

struct Sin : Elementwise<1> {
  static constexpr auto name = "sin";
  static constexpr int cost = 24;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return sin(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * cos(x)};
  }
};

struct Cos : Elementwise<1> {
  static constexpr auto name = "cos";
  static constexpr int cost = 24;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return cos(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * -sin(x)};
  }
};

struct Tan : Elementwise<1> {
  static constexpr auto name = "tan";
  static constexpr int cost = 28;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return tan(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E /*x*/, E y) {
    return {g * (1 + square(y))};
  }
};

struct Atan : Elementwise<1> {
  static constexpr auto name = "atan";
  static constexpr int cost = 28;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return atan(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g / (1 + square(x))};
  }
};

/// The angle whose tangent is x / y.
struct Atan2 : Elementwise<2> {
  static constexpr auto name = "atan2";
  static constexpr int cost = 36;
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return atan2(x, y);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y, E /*z*/) {
    // (y, -x) / (x^2 + y^2), scaled so that the squares stay in range.
    const E scale = stop_gradient(maximum(abs(x), abs(y))), u = x / scale, v = y / scale;
    const E norm = (square(u) + square(v)) * scale;
    const E is_far = scale == infinity;
    return {g * where(is_far, 0, v / norm), g * where(is_far, 0, -u / norm)};
  }
};

struct Tanh : Elementwise<1> {
  static constexpr auto name = "tanh";
  static constexpr int cost = 22;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return tanh(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * sech2(x)};
  }
};

/// tanh's slope. Unlike 1 - tanh(x)^2 it keeps its tails.
struct Sech2 : Elementwise<1> {
  static constexpr auto name = "sech2";
  static constexpr int cost = 20;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return sech2(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y) {
    return {g * (-2 * y * tanh(x))};
  }
};

struct LogSech2 : Elementwise<1> {
  static constexpr auto name = "log_sech2";
  static constexpr int cost = 44;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return log_sech2(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * (-2 * tanh(x))};
  }
};

struct Atanh : Elementwise<1> {
  static constexpr auto name = "atanh";
  static constexpr int cost = 26;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return atanh(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g / ((1 - x) * (1 + x))};
  }
};

using Trigonometric = List<Sin, Cos, Tan, Atan, Atan2, Tanh, Sech2, LogSech2, Atanh>;

}  // namespace variate::op
