#pragma once
// Draws a run of elements at once, from the same bits that op::draw_one uses.

#include "variate/executor/cpu/simd/pack_math.h"
#include "variate/ops/draw_ops.h"

namespace variate::cpu::VARIATE_ISA {

inline constexpr int word_lanes = register_bytes / 8;

struct MultiplyLanes {
  VARIATE_INLINE Words operator()(Words x, unsigned factor) const { return multiply_low(x, factor); }
};

template <class Lanes = std::make_integer_sequence<int, word_lanes>>
struct WordShuffles;
template <int... Lane>
struct WordShuffles<std::integer_sequence<int, Lane...>> {
  /// Counters in this order come out ascending from `even` and then `odd`, which stay within 128-bit halves.
  static constexpr Words riffled{(Lane / 2 + Lane % 2 * word_lanes / 2)...};

  /// a0 b0 a2 b2 ...
  VARIATE_INLINE static Words even(Words a, Words b) {
    return __builtin_shufflevector(a, b, (Lane / 2 * 2 + Lane % 2 * word_lanes)...);
  }
  /// a1 b1 a3 b3 ...
  VARIATE_INLINE static Words odd(Words a, Words b) {
    return __builtin_shufflevector(a, b, (Lane / 2 * 2 + 1 + Lane % 2 * word_lanes)...);
  }
};

/// Fills `out` with the values of `groups` times word_lanes counters, from `counter` on.
template <class Op, class T>
VARIATE_INLINE void draw_groups(math::Key key, std::uint64_t counter, int groups, T* out) {
  using P = Pack<T>;
  using Shuffles = WordShuffles<>;
  Words counters = Shuffles::riffled + counter;
  for (int group = 0; group < groups; ++group, counters += word_lanes, out += 2 * P::size) {
    const auto block = math::philox(key, counters, Words{}, MultiplyLanes());
    const auto values = Op::template pair<P>(typename P::Bits(block.low), typename P::Bits(block.high));
    const auto first = Words(values.first.lanes), second = Words(values.second.lanes);
    P(Vector<T>(Shuffles::even(first, second))).store(out);
    P(Vector<T>(Shuffles::odd(first, second))).store(out + P::size);
  }
}

/// Writes the `count` elements from index `first` on. Bit k of `uniform` says that params[k] is one value for
/// all of them. The arrays need room up to the next multiple of 16 elements.
template <class Op, class T>
void draw_block(math::Key key, std::uint64_t first, std::int64_t count, const T* const* /*params*/,
                unsigned /*uniform*/, T* out) {
  constexpr int per_counter = 16 / sizeof(T), per_group = 2 * Pack<T>::size;
  while (count > 0) {
    // Whole groups go straight to `out`, and a ragged start or end goes through a buffer.
    const int skipped = first % per_counter;
    const bool whole = skipped == 0 && count >= per_group;
    const int groups = whole ? math::min<std::int64_t>(count / per_group, 1 << 20) : 1;
    const std::int64_t made = math::min<std::int64_t>(count, groups * per_group - skipped);
    T ragged[per_group];
    draw_groups<Op>(key, first / per_counter, groups, whole ? out : ragged);
    if (!whole) std::memcpy(out, ragged + skipped, made * sizeof(T));
    first += made, count -= made, out += made;
  }
}

}  // namespace variate::cpu::VARIATE_ISA
