#pragma once
// The logistic family. It comes in stages, so that a value, its slopes and the same at -x share the costly
// two. The whole derivative goes to the last stage's own x.

#include "variate/ops/elementwise.h"
#include "variate/ops/math/logistic.h"

namespace variate::op {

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

struct Decay : Elementwise<1> {
  static constexpr auto name = "decay";
  static constexpr int cost = 14;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return decay(x);
  }
};

struct UnitLog1p : Elementwise<1> {
  static constexpr auto name = "unit_log1p";
  static constexpr int cost = 16;
  template <class T>
  VARIATE_INLINE static T eval(T x) {
    return unit_log1p(x);
  }
};

struct SigmoidFromDecay : Elementwise<2> {
  static constexpr auto name = "sigmoid_from_decay";
  static constexpr auto params = "x decay";
  static constexpr int cost = 4;
  template <class T>
  VARIATE_INLINE static T eval(T x, T decay) {
    return select(x < T(0), decay, T(1)) / (T(1) + decay);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*decay*/, E y) {
    return {g * (y * sigmoid(-x))};
  }
};

// In the last stages of the logarithms, `excess` is log(1 + decay).

struct SoftplusFromExcess : Elementwise<2> {
  static constexpr auto name = "softplus_from_excess";
  static constexpr auto params = "x excess";
  template <class T>
  VARIATE_INLINE static T eval(T x, T excess) {
    return select(x > T(0), x, T(0)) + excess;
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*excess*/, E /*y*/) {
    return {g * sigmoid(x)};
  }
};

struct LogSigmoidFromExcess : Elementwise<2> {
  static constexpr auto name = "log_sigmoid_from_excess";
  static constexpr auto params = "x excess";
  template <class T>
  VARIATE_INLINE static T eval(T x, T excess) {
    return -SoftplusFromExcess::eval(-x, excess);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E /*excess*/, E /*y*/) {
    return {g * sigmoid(-x)};
  }
};

/// x - y, but 0 for two equal infinities.
struct LogaddexpGap : Elementwise<2> {
  static constexpr auto name = "logaddexp_gap";
  template <class T>
  VARIATE_INLINE static T eval(T x, T y) {
    return select(x == y, T(0), x - y);
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E /*x*/, E /*y*/, E /*gap*/) {
    return {g, -g};
  }
};

struct LogaddexpFromExcess : Elementwise<3> {
  static constexpr auto name = "logaddexp_from_excess";
  static constexpr auto params = "x y excess";
  template <class T>
  VARIATE_INLINE static T eval(T x, T y, T excess) {
    return select(x > y, x, y) + excess;
  }
  template <class G, class E>
  static Slopes<E> grad(G g, E x, E y, E /*excess*/, E /*z*/) {
    const E gap = apply<LogaddexpGap>(x, y);
    return {g * sigmoid(gap), g * sigmoid(-gap)};
  }
};

using LogisticStages = List<Decay, UnitLog1p, SigmoidFromDecay, SoftplusFromExcess, LogSigmoidFromExcess,
                            LogaddexpGap, LogaddexpFromExcess>;

}  // namespace variate::op
