#pragma once

#include "variate/ops/elementwise.h"
#include "variate/ops/math/gamma_law.h"
#include "variate/ops/math/polygamma.h"

namespace variate::op {

struct Lgamma : Elementwise<1> {
  static constexpr auto name = "lgamma";
  static constexpr int cost = 70;
  template <class T>
  static T eval(T x) {
    return lgamma(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * digamma(x)};
  }
};

struct Lgamma1p : Elementwise<1> {
  static constexpr auto name = "lgamma1p";
  static constexpr int cost = 70;
  template <class T>
  static T eval(T x) {
    return lgamma1p(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * digamma(1 + x)};
  }
};

struct Digamma : Elementwise<1> {
  static constexpr auto name = "digamma";
  static constexpr int cost = 70;
  template <class T>
  static T eval(T x) {
    return digamma(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * trigamma(x)};
  }
};

struct Trigamma : Elementwise<1> {
  static constexpr auto name = "trigamma";
  static constexpr int cost = 35;
  template <class T>
  static T eval(T x) {
    return trigamma(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * polygamma(x, 2)};
  }
};

struct Polygamma : Elementwise<2, Typing::wide> {
  static constexpr auto name = "polygamma";
  static constexpr auto params = "x n";
  static constexpr int cost = 1000;
  template <class T>
  static T eval(T x, T n) {
    return polygamma(x, n);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E n, E /*y*/) {
    return {g * polygamma(x, n + 1)};
  }
};

struct Lbeta : Elementwise<2> {
  static constexpr auto name = "lbeta";
  static constexpr auto params = "a b";
  static constexpr int cost = 250;
  template <class T>
  static T eval(T a, T b) {
    return lbeta(a, b);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E b, E /*y*/) {
    return {g * -digamma_difference(a, b), g * -digamma_difference(b, a)};
  }
};

struct LgammaDifference : Elementwise<2, Typing::wide> {
  static constexpr auto name = "lgamma_difference";
  static constexpr auto params = "x d";
  static constexpr int cost = 200;
  template <class T>
  static T eval(T x, T d) {
    return gamma_difference<0>(x, d);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E d, E /*y*/) {
    return {g * digamma_difference(x, d), g * digamma(x + d)};
  }
};

struct DigammaDifference : Elementwise<2, Typing::wide> {
  static constexpr auto name = "digamma_difference";
  static constexpr auto params = "x d";
  static constexpr int cost = 300;
  template <class T>
  static T eval(T x, T d) {
    return gamma_difference<1>(x, d);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E d, E /*y*/) {
    return {g * (trigamma(x + d) - trigamma(x)), g * trigamma(x + d)};
  }
};

struct TrigammaDifference : Elementwise<2, Typing::wide> {
  static constexpr auto name = "trigamma_difference";
  static constexpr auto params = "x d";
  static constexpr int cost = 600;
  template <class T>
  static T eval(T x, T d) {
    return gamma_difference<2>(x, d);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E d, E /*y*/) {
    return {g * (polygamma(x + d, 2) - polygamma(x, 2)), g * polygamma(x + d, 2)};
  }
};

struct StirlingCurvature : Elementwise<1> {
  static constexpr auto name = "stirling_curvature";
  static constexpr int cost = 35;
  template <class T>
  static T eval(T x) {
    return stirling_curvature(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * (polygamma(x, 2) + (1 + 1 / x) / square(x))};
  }
};

struct StirlingSlope : Elementwise<1> {
  static constexpr auto name = "stirling_slope";
  static constexpr int cost = 60;
  template <class T>
  static T eval(T x) {
    return stirling_slope(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * apply<StirlingCurvature>(x)};
  }
};

struct StirlingRemainder : Elementwise<1> {
  static constexpr auto name = "stirling_remainder";
  static constexpr int cost = 60;
  template <class T>
  static T eval(T x) {
    return stirling_remainder(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * apply<StirlingSlope>(x)};
  }
};

struct Log1pmx : Elementwise<1> {
  static constexpr auto name = "log1pmx";
  static constexpr int cost = 60;
  template <class T>
  static T eval(T x) {
    return log1pmx(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * (-x / (1 + x))};
  }
};

struct LogQuotient : Elementwise<2> {
  static constexpr auto name = "log_quotient";
  static constexpr auto params = "x y";
  static constexpr int cost = 30;
  template <class T>
  static T eval(T x, T y) {
    return log_ratio(x, y);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y, E /*result*/) {
    return {g / x, -(g / y)};
  }
};

struct Deviance : Elementwise<2> {
  static constexpr auto name = "deviance";
  static constexpr auto params = "x m";
  static constexpr int cost = 60;
  template <class T>
  static T eval(T x, T m) {
    return deviance(x, m);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E m, E /*y*/) {
    return {g * log(x / m), g * where(x == 0 && m == 0, 1, (m - x) / m)};
  }
};

/// An op of its own, so that a shape shared by many values pays for it once. Only GammaDensityKernel reads
/// it.
struct GammaDensityOffset : Elementwise<1> {
  static constexpr auto name = "gamma_density_offset";
  static constexpr int cost = 70;
  template <class T>
  static T eval(T a) {
    return gamma_density_offset(a);
  }
};

/// (a - 1) log_x - x - lgamma(a). The offset is a function of a, and the slope in a includes it.
struct GammaDensityKernel : Elementwise<4> {
  static constexpr auto name = "gamma_density_kernel";
  static constexpr auto params = "a x log_x offset";
  static constexpr int cost = 20;
  template <class T>
  static T eval(T a, T x, T log_x, T offset) {
    return log_gamma_density(a, x, log_x, offset);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E /*x*/, E log_x, E /*offset*/, E /*y*/) {
    return {g * (log_x - digamma(a)), -g, g * (a - 1)};
  }
};

struct LgammaDivergence : Elementwise<2> {
  static constexpr auto name = "lgamma_divergence";
  static constexpr auto params = "a c";
  static constexpr int cost = 160;
  template <class T>
  static T eval(T a, T c) {
    return lgamma_divergence(a, c);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E c, E /*y*/) {
    return {g * ((a - c) * trigamma(a)), g * (digamma(c) - digamma(a))};
  }
};

/// lgamma_divergence(a, c) - deviance(c, a).
struct DivergenceBeyondDeviance : Elementwise<2> {
  static constexpr auto name = "divergence_beyond_deviance";
  static constexpr auto params = "a c";
  static constexpr int cost = 240;
  template <class T>
  static T eval(T a, T c) {
    return divergence_beyond_deviance(a, c);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E c, E /*y*/) {
    return {g * ((a - c) * (apply<StirlingCurvature>(a) + 0.5 / square(a))),
            g * (digamma_minus_log(c) - digamma_minus_log(a))};
  }
};

struct BetaKl : Elementwise<4> {
  static constexpr auto name = "beta_kl";
  static constexpr auto params = "a b c d";
  static constexpr int cost = 480;
  template <class T>
  static T eval(T a, T b, T c, T d) {
    return beta_kl(a, b, c, d);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E a, E b, E c, E d, E /*y*/) {
    const E shared = ((a - c) + (b - d)) * trigamma(a + b);
    return {g * ((a - c) * trigamma(a) - shared), g * ((b - d) * trigamma(b) - shared),
            g * (digamma_difference(a, b) - digamma_difference(c, d)),
            g * (digamma_difference(b, a) - digamma_difference(d, c))};
  }
};

using GammaFunctions = List<Lgamma, Lgamma1p, Digamma, Trigamma, Polygamma, Lbeta, LgammaDifference,
                            DigammaDifference, TrigammaDifference, StirlingRemainder, StirlingSlope,
                            StirlingCurvature, Log1pmx, LogQuotient, Deviance, GammaDensityOffset,
                            GammaDensityKernel, LgammaDivergence, DivergenceBeyondDeviance, BetaKl>;

}  // namespace variate::op
