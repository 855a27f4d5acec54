#pragma once
// Powers, exponentials, logarithms, trigonometry and the logistic family.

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

struct Sigmoid : Elementwise<1> {
  static constexpr auto name = "sigmoid";
  static constexpr int cost = 20;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return sigmoid(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y) {
    return {g * (y * sigmoid(-x))};
  }
};

struct LogSigmoid : Elementwise<1> {
  static constexpr auto name = "log_sigmoid";
  static constexpr int cost = 36;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return -softplus(-x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * sigmoid(-x)};
  }
};

struct Logit : Elementwise<1> {
  static constexpr auto name = "logit";
  static constexpr int cost = 28;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return logit(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g / (x * (1 - x))};
  }
};

struct Softplus : Elementwise<1> {
  static constexpr auto name = "softplus";
  static constexpr int cost = 36;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return softplus(x);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*y*/) {
    return {g * sigmoid(x)};
  }
};

struct Logaddexp : Elementwise<2> {
  static constexpr auto name = "logaddexp";
  static constexpr int cost = 38;
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return logaddexp(x, y);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y, E /*z*/) {
    return {g * logaddexp_share(x, y), g * logaddexp_share(y, x)};
  }
};

/// e^x / (e^x + e^y), which is 1/2 for two equal infinities.
struct LogaddexpShare : Elementwise<2> {
  static constexpr auto name = "logaddexp_share";
  static constexpr int cost = 22;
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return sigmoid(gap(x, y));
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y, E z) {
    const E slope = z * logaddexp_share(y, x);
    return {g * slope, g * -slope};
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

using Elementary =
    List<Pow, Exp, Expm1, Log, Log1p, Sin, Cos, Tan, Atan, Atan2, Tanh, Sech2, LogSech2, Atanh, Sigmoid,
         LogSigmoid, Logit, Softplus, Logaddexp, LogaddexpShare, Xlogy, Xlog1py, Log1mexp>;

}  // namespace variate::op
