#pragma once

#include "variate/ops/elementwise.h"
#include "variate/ops/math/bessel.h"

namespace variate::op {

struct I0e : Elementwise<1> {
  static constexpr auto name = "i0e";
  static constexpr int cost = 70;
  template <class T>
  static T eval(T x) {
    return i0e(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y) {
    // i1e - sign(x) i0e would cancel. At the kink, 0, this is the slope from the right.
    const E side = where(x < 0, -x, x), fall = y * von_mises_variance(side);
    return {g * where(x < 0, fall, -fall)};
  }
};

struct I1e : Elementwise<1> {
  static constexpr auto name = "i1e";
  static constexpr int cost = 80;
  template <class T>
  static T eval(T x) {
    return i1e(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y) {
    return {g * (i0e(x) * von_mises_variance(abs(x)) - where(x == 0, 0.5, y / x))};
  }
};

/// `variance` is a function of k, and the whole derivative goes to k.
struct VonMisesVarianceDk : Elementwise<2, Typing::wide> {
  static constexpr auto name = "von_mises_variance_dk";
  static constexpr auto params = "k variance";
  static constexpr int cost = 40;
  template <class T>
  static T eval(T k, T variance) {
    return von_mises_variance_slope(k, variance);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E k, E /*variance*/, E y) {
    const E ratio = i1e(k) / i0e(k);
    return {g * where(k == 0, 0, -2 * ratio * y - (y + ratio / k) / k)};
  }
};

struct VonMisesVariance : Elementwise<1, Typing::wide> {
  static constexpr auto name = "von_mises_variance";
  static constexpr auto params = "k";
  static constexpr int cost = 80;
  template <class T>
  static T eval(T k) {
    return von_mises_variance(k);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E k, E y) {
    return {g * apply<VonMisesVarianceDk>(k, y)};
  }
};

struct VonMisesDrawSlopeDk : LastDerivative<VonMisesDrawSlopeDk, Elementwise<2, Typing::wide>> {
  static constexpr auto name = "von_mises_draw_slope_dk";
  static constexpr auto params = "k x";
  static constexpr int cost = 3000;
  template <class T>
  static T eval(T k, T x) {
    return von_mises_draw_slope(variable(k), x).slope;
  }
};

struct VonMisesDrawSlope : Elementwise<2, Typing::wide> {
  static constexpr auto name = "von_mises_draw_slope";
  static constexpr auto params = "k x";
  static constexpr int cost = 2500;
  template <class T>
  static T eval(T k, T x) {
    return von_mises_draw_slope(k, x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E k, E x, E y) {
    return {g * apply<VonMisesDrawSlopeDk>(k, x),
            g * (2 * square(sin(x / 2)) - von_mises_variance(k) + y * k * sin(x))};
  }
};

using BesselFunctions =
    List<I0e, I1e, VonMisesVariance, VonMisesVarianceDk, VonMisesDrawSlope, VonMisesDrawSlopeDk>;

}  // namespace variate::op
