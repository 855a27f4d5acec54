#pragma once
// The random draws. An element's value depends only on the key, its index and its parameters.

#include "variate/ops/elementwise.h"
#include "variate/ops/math/philox.h"
#include "variate/ops/math/variates.h"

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

using Draws = List<RandomUniform, RandomNormal>;

/// The element at `index` of a draw. `params` holds that element's Op::arity parameters.
template <class Op, class T>
T draw_one(Key key, unsigned long long index, const T* /*params*/) {
  // An element's partner lies at the same place in the other half of the block.
  constexpr int per_half = 64 / lane_width<T>;
  const auto block = philox(key, index / (2 * per_half), 0ULL);
  const int shift = index % per_half * lane_width<T>;
  const Two<T> values = Op::template pair<T>(Bits<T>(block.low >> shift), Bits<T>(block.high >> shift));
  return index / per_half % 2 == 0 ? values.first : values.second;
}

}  // namespace variate::op
