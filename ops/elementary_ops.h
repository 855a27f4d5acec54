#pragma once
// Powers, exponentials and logarithms.

#include "variate/ops/elementwise.h"
#include "variate/ops/math/logistic.h"

namespace variate::op {

struct Pow : Elementwise<2> {
  static constexpr auto name = "pow";
  static constexpr int cost = 80;
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return pow(x, y);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y, E z) {
    // The strong zeros give x^0 no slope in x, and 0^y none in y.
    return {g * strong_multiply(y, pow(x, y - 1)), g * xlogy(z, x)};
  }
};

struct Exp : Elementwise<1> {
  static constexpr auto name = "exp";
  static constexpr int cost = 14;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return exp(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E /*x*/, E y) {
    return {g * y};
  }
};

struct Expm1 : Elementwise<1> {
  static constexpr auto name = "expm1";
  static constexpr int cost = 16;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return expm1(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * exp(x)};
  }
};

struct Log : Elementwise<1> {
  static constexpr auto name = "log";
  static constexpr int cost = 16;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return log(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g / x};
  }
};

struct Log1p : Elementwise<1> {
  static constexpr auto name = "log1p";
  static constexpr int cost = 20;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return log1p(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g / (1 + x)};
  }
};

struct Xlogy : Elementwise<2> {
  static constexpr auto name = "xlogy";
  static constexpr int cost = 18;
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return select(x == T(0) && !isnan(y), T(0), x * log(y));
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y, E /*z*/) {
    return {g * log(y), g * strong_multiply(x, reciprocal(y))};
  }
};

struct Xlog1py : Elementwise<2> {
  static constexpr auto name = "xlog1py";
  static constexpr int cost = 22;
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return select(x == T(0) && !isnan(y), T(0), x * log1p(y));
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y, E /*z*/) {
    return {g * log1p(y), g * strong_multiply(x, reciprocal(1 + y))};
  }
};

struct Log1mexp : Elementwise<1> {
  static constexpr auto name = "log1mexp";
  static constexpr int cost = 60;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return log1mexp(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    // abs gives the pole at 0 the same sign from either zero.
    return {g * (-exp(x) / abs(expm1(x)))};
  }
};

using Elementary = List<Pow, Exp, Expm1, Log, Log1p, Xlogy, Xlog1py, Log1mexp>;

}  // namespace variate::op
