#pragma once
// The error function, the standard Normal's cdf, and their inverses.

#include "variate/ops/elementwise.h"
#include "variate/ops/math/normal_quantile.h"

namespace variate::op {

struct Erf : Elementwise<1> {
  static constexpr auto name = "erf";
  static constexpr int cost = 50;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return erf(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * (2 / sqrt_pi * exp(-square(x)))};
  }
};

struct Erfc : Elementwise<1> {
  static constexpr auto name = "erfc";
  static constexpr int cost = 44;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return erfc(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * (-2 / sqrt_pi * exp(-square(x)))};
  }
};

struct Erfcx : Elementwise<1> {
  static constexpr auto name = "erfcx";
  static constexpr int cost = 30;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return erfcx(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y) {
    // 2 x y - 2 / sqrt(pi) cancels for large x.
    return {g * (-sqrt2 * y * normal_shortfall(-sqrt2 * x))};
  }
};

struct Erfinv : Elementwise<1> {
  static constexpr auto name = "erfinv";
  static constexpr int cost = 40;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return erfinv(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E /*x*/, E y) {
    return {g * (sqrt_pi / 2 * exp(square(y)))};
  }
};

/// e^(-x^2 / 2)
struct Bell : Elementwise<1> {
  static constexpr auto name = "bell";
  static constexpr int cost = 18;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return exp_of_square(x, T(-0.5));
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y) {
    return {g * strong_multiply(-x, y)};
  }
};

// The next six are the stages of ndtr, log_ndtr and log_ndtr_slope, which share the costly ones with their
// slopes. Their other arguments are functions of x, and the whole derivative goes to the last stage's own x.

struct NormalTail : Elementwise<2> {
  static constexpr auto name = "normal_tail";
  static constexpr auto params = "x bell";
  static constexpr int cost = 26;
  template <class T>
  VARIATE_INLINE static T eval(T x, T bell) {
    return normal_tail(x, bell);
  }
};

struct NdtrFromTail : Elementwise<2> {
  static constexpr auto name = "ndtr_from_tail";
  static constexpr auto params = "x tail";
  template <class T>
  VARIATE_INLINE static T eval(T x, T tail) {
    return select(x > T(0), T(1) - tail, tail);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*tail*/, E /*y*/) {
    return {g * ndtr_slope(x)};
  }
};

struct RightBell : Elementwise<1> {
  static constexpr auto name = "right_bell";
  static constexpr int cost = 18;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return right_bell(x);
  }
};

struct NormalOdds : Elementwise<2> {
  static constexpr auto name = "normal_odds";
  static constexpr auto params = "x bell";
  static constexpr int cost = 30;
  template <class T>
  VARIATE_INLINE static T eval(T x, T bell) {
    return normal_odds(x, bell);
  }
};

struct LogNdtrFromOdds : Elementwise<2> {
  static constexpr auto name = "log_ndtr_from_odds";
  static constexpr auto params = "x odds";
  static constexpr int cost = 22;
  template <class T>
  VARIATE_INLINE static T eval(T x, T odds) {
    return log_ndtr_from_odds(x, odds);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*odds*/, E /*y*/) {
    return {g * log_ndtr_slope(x)};
  }
};

struct LogNdtrSlopeFromOdds : Elementwise<3> {
  static constexpr auto name = "log_ndtr_slope_from_odds";
  static constexpr auto params = "x bell odds";
  template <class T>
  VARIATE_INLINE static T eval(T x, T bell, T odds) {
    return log_ndtr_slope_from_odds(x, bell, odds);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*bell*/, E /*odds*/, E y) {
    return {g * strong_multiply(-y, normal_shortfall(x))};
  }
};

struct NormalShortfall : Elementwise<1> {
  static constexpr auto name = "normal_shortfall";
  static constexpr int cost = 60;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return normal_shortfall(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y) {
    return {g * (1 - strong_multiply(y, log_ndtr_slope(x)))};
  }
};

struct Ndtri : Elementwise<1> {
  static constexpr auto name = "ndtri";
  static constexpr int cost = 40;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return ndtri(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E /*x*/, E y) {
    return {g / ndtr_slope(y)};
  }
};

struct NdtriExp : Elementwise<1> {
  static constexpr auto name = "ndtri_exp";
  static constexpr int cost = 72;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return ndtri_exp(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E /*x*/, E y) {
    return {g / log_ndtr_slope(y)};
  }
};

using NormalFunctions = List<Erf, Erfc, Erfcx, Erfinv, Bell, NormalTail, NdtrFromTail, RightBell, NormalOdds,
                             LogNdtrFromOdds, LogNdtrSlopeFromOdds, NormalShortfall, Ndtri, NdtriExp>;

}  // namespace variate::op
