#pragma once
// The incomplete gamma function's ops. `upper` is 0 for the lower tail and 1 for the upper one, and a suffix
// such as `da` names a derivative.

#include "variate/ops/elementwise.h"
#include "variate/ops/math/incomplete_inverse.h"

namespace variate::op {

struct GammaTailOp : Elementwise<3, Typing::wide> {
  static constexpr auto params = "a x upper";
  static constexpr int cost = 1500;
};

struct LogGammaTailDa;

struct LogGammaTailDaa : LastDerivative<LogGammaTailDaa, GammaTailOp> {
  static constexpr auto name = "log_gamma_tail_daa";
  template <class T>
  static T eval(T a, T x, T upper) {
    return log_mass(gamma_tail(variable(variable(a)), x), upper > T(0)).slope.slope;
  }
};

struct LogGammaTailDx : GammaTailOp {
  static constexpr auto name = "log_gamma_tail_dx";
  template <class T>
  static T eval(T a, T x, T upper) {
    return log_gamma_tail_rate(a, x, upper > T(0));
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E x, E upper, E y) {
    return {g * shape_slope(a, x, upper, y), g * (y * (strong_multiply(a - 1, 1 / x) - 1 - y))};
  }
  /// The mixed derivative, from y = ±density / tail.
  template <class E>
  static E shape_slope(E a, E x, E upper, E y) {
    return strong_multiply(y, log(x) - digamma(a) - apply<LogGammaTailDa>(a, x, upper));
  }
};

struct LogGammaTailDa : GammaTailOp {
  static constexpr auto name = "log_gamma_tail_da";
  template <class T>
  static T eval(T a, T x, T upper) {
    return log_mass(gamma_tail(variable(a), x), upper > T(0)).slope;
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E x, E upper, E /*y*/) {
    return {g * apply<LogGammaTailDaa>(a, x, upper),
            g * LogGammaTailDx::shape_slope(a, x, upper, apply<LogGammaTailDx>(a, x, upper))};
  }
};

struct LogGammaTail : GammaTailOp {
  static constexpr auto name = "log_gamma_tail";
  template <class T>
  static T eval(T a, T x, T upper) {
    return log_mass(gamma_tail(a, x), upper > T(0));
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E x, E upper, E /*y*/) {
    return {g * apply<LogGammaTailDa>(a, x, upper), g * apply<LogGammaTailDx>(a, x, upper)};
  }
};

struct GammaTail : GammaTailOp {
  static constexpr auto name = "gamma_tail";
  template <class T>
  static T eval(T a, T x, T upper) {
    return exp(LogGammaTail::eval(a, x, upper));
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E x, E upper, E y) {
    return {g * (y * apply<LogGammaTailDa>(a, x, upper)),
            g * ((1 - 2 * upper) * exp(log_gamma_density(a, x)))};
  }
};

struct LogGammaTailInverse : GammaTailOp {
  static constexpr auto name = "log_gamma_tail_inverse";
  static constexpr auto params = "a log_level upper";
  static constexpr int cost = 5000;
  template <class T>
  static T eval(T a, T log_level, T upper) {
    return gamma_tail_inverse(a, log_level, upper > T(0));
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E /*log_level*/, E upper, E x) {
    return {g * gamma_draw_slope(a, x), g / apply<LogGammaTailDx>(a, x, upper)};
  }
};

struct GammaLogDrawSlopeDa : LastDerivative<GammaLogDrawSlopeDa, Elementwise<2, Typing::wide>> {
  static constexpr auto name = "gamma_log_draw_slope_da";
  static constexpr auto params = "a log_x";
  static constexpr int cost = 4000;
  template <class T>
  static T eval(T a, T log_x) {
    return gamma_log_draw_slope(variable(a), log_x).slope;
  }
};

struct GammaLogDrawSlope : Elementwise<2> {
  static constexpr auto name = "gamma_log_draw_slope";
  static constexpr auto params = "a log_x";
  static constexpr int cost = 200;
  template <class T>
  static T eval(T a, T log_x) {
    return gamma_log_draw_slope(a, log_x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E log_x, E y) {
    return {g * apply<GammaLogDrawSlopeDa>(a, log_x), g * (digamma(a) - log_x + y * (exp(log_x) - a))};
  }
};

struct GammaDrawSlope : Elementwise<2> {
  static constexpr auto name = "gamma_draw_slope";
  static constexpr auto params = "a x";
  static constexpr int cost = 200;
  template <class T>
  static T eval(T a, T x) {
    return gamma_draw_slope(a, x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E x, E y) {
    return {g * strong_multiply(x, apply<GammaLogDrawSlopeDa>(a, log(x))),
            g * (digamma(a) - log(x) + y / x * (x - a + 1))};
  }
};

}  // namespace variate::op
