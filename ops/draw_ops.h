#pragma once
// The random draws. An element's value depends only on the key, its index and its parameters.

#include "variate/ops/elementwise.h"
#include "variate/ops/math/continuous_samplers.h"
#include "variate/ops/math/count_samplers.h"
#include "variate/ops/math/philox.h"

namespace variate::op {

/// A draw with no parameters is stream 0 of one kind of variate.
template <class Variates>
struct DirectDraw : Elementwise<0> {
  using Kind = Variates;
  static constexpr const char* params = "";
};

struct RandomUniform : DirectDraw<Uniforms> {
  static constexpr auto name = "random_uniform";
  static constexpr int cost = 20;
};

struct RandomNormal : DirectDraw<Normals> {
  static constexpr auto name = "random_normal";
  static constexpr int cost = 40;
};

// A draw with parameters names a `Sampler`: see ops/math/rejection.h.

/// Gamma(concentration, 1). For a tiny concentration many draws underflow to 0.
struct RandomGamma : Elementwise<1> {
  static constexpr auto name = "random_gamma";
  static constexpr auto params = "concentration";
  static constexpr int cost = 100;
  template <class T>
  using Sampler = GammaSampler<T, false>;
};

/// The logarithm of the RandomGamma draw with the same key, also where that underflows.
struct RandomLogGamma : Elementwise<1> {
  static constexpr auto name = "random_log_gamma";
  static constexpr auto params = "concentration";
  static constexpr int cost = 120;
  template <class T>
  using Sampler = GammaSampler<T, true>;
};

struct RandomPoisson : Elementwise<1, Typing::wide> {
  static constexpr auto name = "random_poisson";
  static constexpr auto params = "rate";
  static constexpr int cost = 150;
  template <class T>
  using Sampler = PoissonSampler<T>;
};

struct RandomBinomial : Elementwise<2, Typing::wide> {
  static constexpr auto name = "random_binomial";
  static constexpr auto params = "total_count probs";
  static constexpr int cost = 200;
  template <class T>
  using Sampler = BinomialSampler<T>;
};

/// An angle between -pi and pi, centred on 0.
struct RandomVonMises : Elementwise<1> {
  static constexpr auto name = "random_von_mises";
  static constexpr auto params = "concentration";
  static constexpr int cost = 200;
  template <class T>
  using Sampler = VonMisesSampler<T>;
};

using Draws = List<RandomUniform, RandomNormal, RandomGamma, RandomLogGamma, RandomPoisson, RandomBinomial,
                   RandomVonMises>;

/// The variate at `index` of a stream. No bits are wasted: the counter (index / n, stream) serves n = 4
/// elements in float32 and n = 2 in float64.
template <class Kind, class T>
T variate_at(Key key, unsigned long long stream, unsigned long long index) {
  // An element's partner lies at the same place in the other half of the block.
  constexpr int per_half = 64 / lane_width<T>;
  const auto block = philox(key, index / (2 * per_half), stream);
  const int shift = index % per_half * lane_width<T>;
  const Two<T> values = Kind::template pair<T>(Bits<T>(block.low >> shift), Bits<T>(block.high >> shift));
  return index / per_half % 2 == 0 ? values.first : values.second;
}

/// The noise of one attempt at one element.
template <class T>
struct ScalarNoise {
  Key key;
  unsigned long long index;
  unsigned attempt = 0;

  template <class Kind>
  T operator()(Kind /*kind*/, unsigned k) const {
    return variate_at<Kind, T>(key, attempt * variates_per_attempt + k, index);
  }
};

/// A draw's sampler, for parameters in an array.
template <class Op, class T>
VARIATE_INLINE auto sampler_for(const T* params) {
  if constexpr (Op::arity == 1) {
    return typename Op::template Sampler<T>(params[0]);
  } else {
    return typename Op::template Sampler<T>(params[0], params[1]);
  }
}

/// The element at `index` of a draw. `params` holds that element's Op::arity parameters.
template <class Op, class T>
T draw_one(Key key, unsigned long long index, [[maybe_unused]] const T* params) {
  if constexpr (Op::arity == 0) {
    return variate_at<typename Op::Kind, T>(key, 0, index);
  } else {
    const auto sampler = sampler_for<Op>(params);
    for (ScalarNoise<T> noise{key, index};;) {
      const Proposal<T> proposal = sampler.propose(noise);
      if (proposal.accepted || ++noise.attempt == most_attempts) return proposal.value;
    }
  }
}

}  // namespace variate::op
