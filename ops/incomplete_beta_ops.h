#pragma once
// The incomplete beta function's ops. A point is given by two weights x and y, and a suffix such as `da`
// names a derivative.

#include "variate/ops/elementwise.h"
#include "variate/ops/math/incomplete_inverse.h"

namespace variate::op {

struct LogBetaincOp : Elementwise<4, Typing::wide> {
  static constexpr auto params = "a b x y";
  static constexpr int cost = 2500;
};

/// A second derivative in the shapes. Each flag says whether that differentiation is in a, or else in b.
template <bool FirstInA, bool SecondInA>
struct LogBetaincCurvature : LastDerivative<LogBetaincCurvature<FirstInA, SecondInA>, LogBetaincOp> {
  static constexpr auto name = FirstInA != SecondInA ? "log_betainc_dab"
                               : FirstInA            ? "log_betainc_daa"
                                                     : "log_betainc_dbb";
  template <class T>
  static T eval(T a, T b, T x, T y) {
    const auto tail = beta_tail(variable(variable(a, FirstInA), SecondInA),
                                variable(variable(b, !FirstInA), !SecondInA), x, y);
    return log_mass(tail, Mask<T>(false)).slope.slope;
  }
};

template <bool InX>
struct LogBetaincRate;

/// The derivative in a, or else in b.
template <bool InA>
struct LogBetaincSlope : LogBetaincOp {
  static constexpr auto name = InA ? "log_betainc_da" : "log_betainc_db";
  template <class T>
  static T eval(T a, T b, T x, T y) {
    return log_mass(beta_tail(variable(a, InA), variable(b, !InA), x, y), Mask<T>(false)).slope;
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E b, E x, E y, E /*result*/) {
    const E growth = rate_growth(a, b, x, y);
    return {g * apply<LogBetaincCurvature<true, InA>>(a, b, x, y),
            g * apply<LogBetaincCurvature<InA, false>>(a, b, x, y),
            g * strong_multiply(apply<LogBetaincRate<true>>(a, b, x, y), growth),
            g * strong_multiply(apply<LogBetaincRate<false>>(a, b, x, y), growth)};
  }
  /// The derivative of log(density / tail) in this shape.
  template <class E>
  static E rate_growth(E a, E b, E x, E y) {
    const E density = InA ? digamma_difference(a, b) - log1p(y / x) : digamma_difference(b, a) - log1p(x / y);
    return density - apply<LogBetaincSlope>(a, b, x, y);
  }
};

/// The derivative in x, or else in y.
template <bool InX>
struct LogBetaincRate : LogBetaincOp {
  static constexpr auto name = InX ? "log_betainc_dx" : "log_betainc_dy";
  template <class T>
  static T eval(T a, T b, T x, T y) {
    const T rate = hazard(beta_tail(a, b, x, y), Mask<T>(false), abs(InX ? x : y));
    return InX ? rate : -select(y == T(0), density_at_zero(b, a / x), rate);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E b, E x, E y, E rate) {
    // The rate is ±x^a y^b / (x + y)^(a + b) over the tail, a beta function, and x or y.
    const E spread = (a + b) / (x + y);
    const E in_x =
        strong_multiply(a - (InX ? 1 : 0), 1 / x) - spread - apply<LogBetaincRate<true>>(a, b, x, y);
    const E in_y =
        strong_multiply(b - (InX ? 0 : 1), 1 / y) - spread - apply<LogBetaincRate<false>>(a, b, x, y);
    return {g * strong_multiply(rate, LogBetaincSlope<true>::rate_growth(a, b, x, y)),
            g * strong_multiply(rate, LogBetaincSlope<false>::rate_growth(a, b, x, y)), g * (rate * in_x),
            g * (rate * in_y)};
  }
};

struct LogBetainc : LogBetaincOp {
  static constexpr auto name = "log_betainc";
  template <class T>
  static T eval(T a, T b, T x, T y) {
    return log_mass(beta_tail(a, b, x, y), Mask<T>(false));
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E b, E x, E y, E /*result*/) {
    return {g * apply<LogBetaincSlope<true>>(a, b, x, y), g * apply<LogBetaincSlope<false>>(a, b, x, y),
            g * apply<LogBetaincRate<true>>(a, b, x, y), g * apply<LogBetaincRate<false>>(a, b, x, y)};
  }
};

struct Betainc : Elementwise<3, Typing::wide> {
  static constexpr auto name = "betainc";
  static constexpr auto params = "a b x";
  static constexpr int cost = LogBetainc::cost;
  template <class T>
  static T eval(T a, T b, T x) {
    return exp(LogBetainc::eval(a, b, x, T(1) - x));
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E b, E x, E mass) {
    const E y = 1 - x;
    return {g * (mass * apply<LogBetaincSlope<true>>(a, b, x, y)),
            g * (mass * apply<LogBetaincSlope<false>>(a, b, x, y)), g * exp(log_beta_density(a, b, x, y))};
  }
};

struct BetaLogitOp : Elementwise<3, Typing::wide> {
  static constexpr auto params = "a b t";
  static constexpr int cost = 6000;
};

/// The derivative of BetaLogitSlope in a, or else in b.
template <bool InA>
struct BetaLogitCurvature : LastDerivative<BetaLogitCurvature<InA>, BetaLogitOp> {
  static constexpr auto name = InA ? "beta_logit_slope_da" : "beta_logit_slope_db";
  template <class T>
  static T eval(T a, T b, T t) {
    return beta_logit_slope(variable(a, InA), variable(b, !InA), t).slope;
  }
};

/// dt/da of t = logit x at a fixed level of Beta(a, b).
struct BetaLogitSlope : BetaLogitOp {
  static constexpr auto name = "beta_logit_slope";
  template <class T>
  static T eval(T a, T b, T t) {
    return beta_logit_slope(a, b, t);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E b, E t, E y) {
    return {g * apply<BetaLogitCurvature<true>>(a, b, t), g * apply<BetaLogitCurvature<false>>(a, b, t),
            g * (y * (b * sigmoid(t) - a * sigmoid(-t)) - log_sigmoid(t) - digamma_difference(a, b))};
  }
};

struct LogBetaincInverseLogit : BetaLogitOp {
  static constexpr auto name = "log_betainc_inverse_logit";
  static constexpr auto params = "a b log_p";
  template <class T>
  static T eval(T a, T b, T log_p) {
    return beta_tail_inverse_logit(a, b, log_p);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E b, E log_p, E t) {
    const E log_x = log_sigmoid(t), log_y = log_sigmoid(-t);
    const E log_density = log_beta_density(a, b, sigmoid(t), sigmoid(-t), log_x, log_y) + log_x + log_y;
    return {g * apply<BetaLogitSlope>(a, b, t), g * -apply<BetaLogitSlope>(b, a, -t),
            g * exp(log_p - log_density)};
  }
};

}  // namespace variate::op
