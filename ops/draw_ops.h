#pragma once
// The random draws. An element's value depends only on the key, its index and its parameters.

#include "variate/ops/elementwise.h"
#include "variate/ops/math/continuous_samplers.h"
#include "variate/ops/math/count_samplers.h"
#include "variate/ops/math/philox.h"

namespace variate::op {

/// A draw with no parameters, which wastes no bits: a counter serves four elements in float32 and two in
/// float64. It adds `pair`, which turns the bits of two elements into their values.
struct DirectDraw : Elementwise<0> {
  static constexpr const char* params = "";
};

struct RandomUniform : DirectDraw {
  static constexpr auto name = "random_uniform";
  static constexpr int cost = 20;
  template <class T>
  VARIATE_INLINE static Two<T> pair(Bits<T> first, Bits<T> second) {
    return {open_uniform<T>(first), open_uniform<T>(second)};
  }
};

struct RandomNormal : DirectDraw {
  static constexpr auto name = "random_normal";
  static constexpr int cost = 40;
  template <class T>
  VARIATE_INLINE static Two<T> pair(Bits<T> first, Bits<T> second) {
    return standard_normals<T>(first, second);
  }
};

// A draw with parameters adds `draw`, which takes its bits from a noise: see ops/math/rejection.h.

/// Gamma(concentration, 1). For a tiny concentration many draws underflow to 0.
struct RandomGamma : Elementwise<1> {
  static constexpr auto name = "random_gamma";
  static constexpr auto params = "concentration";
  static constexpr int cost = 150;
  template <class T, class Noise>
  VARIATE_INLINE static T draw(const Noise& noise, T concentration) {
    const GammaDraw<T> parts = gamma_draw(noise, concentration);
    return any(concentration < T(1)) ? parts.body * exp(parts.log_factor) : parts.body;
  }
};

/// The logarithm of the RandomGamma draw with the same key, also where that underflows.
struct RandomLogGamma : Elementwise<1> {
  static constexpr auto name = "random_log_gamma";
  static constexpr auto params = "concentration";
  static constexpr int cost = 160;
  template <class T, class Noise>
  VARIATE_INLINE static T draw(const Noise& noise, T concentration) {
    const GammaDraw<T> parts = gamma_draw(noise, concentration);
    return log(parts.body) + parts.log_factor;
  }
};

struct RandomPoisson : Elementwise<1, Typing::wide> {
  static constexpr auto name = "random_poisson";
  static constexpr auto params = "rate";
  static constexpr int cost = 300;
  template <class T, class Noise>
  VARIATE_INLINE static T draw(const Noise& noise, T rate) {
    return poisson_draw(noise, rate);
  }
};

struct RandomBinomial : Elementwise<2, Typing::wide> {
  static constexpr auto name = "random_binomial";
  static constexpr auto params = "total_count probs";
  static constexpr int cost = 500;
  template <class T, class Noise>
  VARIATE_INLINE static T draw(const Noise& noise, T total_count, T probs) {
    return binomial_draw(noise, total_count, probs);
  }
};

/// An angle between -pi and pi, centred on 0.
struct RandomVonMises : Elementwise<1> {
  static constexpr auto name = "random_von_mises";
  static constexpr auto params = "concentration";
  static constexpr int cost = 300;
  template <class T, class Noise>
  VARIATE_INLINE static T draw(const Noise& noise, T concentration) {
    return von_mises_draw(noise, concentration);
  }
};

using Draws = List<RandomUniform, RandomNormal, RandomGamma, RandomLogGamma, RandomPoisson, RandomBinomial,
                   RandomVonMises>;

/// One element's noise. Attempt n takes the counter (index, n) in float32, and (index, 2 n) and
/// (index, 2 n + 1) in float64.
template <class T>
struct ScalarNoise {
  Key key;
  unsigned long long index;

  Attempt<T> operator()(unsigned long long n) const {
    if constexpr (is_single<T>) {
      const auto block = philox(key, index, n);
      return {Bits<T>(block.low), Bits<T>(block.low >> 32), Bits<T>(block.high), Bits<T>(block.high >> 32)};
    } else {
      const auto block = philox(key, index, 2 * n), next = philox(key, index, 2 * n + 1);
      return {block.low, block.high, next.low, next.high};
    }
  }
};

/// Calls a draw with its parameters from an array.
template <class Op, class T, class Noise>
VARIATE_INLINE T draw_with(const Noise& noise, const T* params) {
  if constexpr (Op::arity == 1) {
    return Op::draw(noise, params[0]);
  } else {
    return Op::draw(noise, params[0], params[1]);
  }
}

/// The element at `index` of a draw. `params` holds that element's Op::arity parameters.
template <class Op, class T>
T draw_one(Key key, unsigned long long index, [[maybe_unused]] const T* params) {
  if constexpr (Op::arity > 0) {
    return draw_with<Op>(ScalarNoise<T>{key, index}, params);
  } else {
    // An element's partner lies at the same place in the other half of the block.
    constexpr int per_half = 64 / lane_width<T>;
    const auto block = philox(key, index / (2 * per_half), 0ULL);
    const int shift = index % per_half * lane_width<T>;
    const Two<T> values = Op::template pair<T>(Bits<T>(block.low >> shift), Bits<T>(block.high >> shift));
    return index / per_half % 2 == 0 ? values.first : values.second;
  }
}

}  // namespace variate::op
