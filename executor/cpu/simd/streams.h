#pragma once
// Many variates of one stream at once, from the same bits that op::variate_at uses.

#include "variate/executor/cpu/simd/pack_math.h"
#include "variate/ops/math/philox.h"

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

/// How many vectors of counters go through Philox side by side.
inline constexpr int abreast = 4;
/// The most groups in a pass. A group is word_lanes counters, which make two packs of values.
inline constexpr int pass_groups = 32;

template <class T>
inline constexpr int per_counter = 16 / sizeof(T);

/// Fills `out` with the values of `groups` groups, where `counters(g)` gives those of group g, riffled. As
/// two short loops, this keeps the processor busier than one long chain of dependent steps would.
template <class Kind, class T, class Counters>
VARIATE_INLINE void draw_groups(math::Key key, unsigned stream, int groups, Counters counters, T* out) {
  using P = Pack<T>;
  using Shuffles = WordShuffles<>;
  math::Block<Words> blocks[pass_groups / abreast][abreast];
  for (int i = 0; i * abreast < groups; ++i) {
#pragma GCC unroll 8
    for (int j = 0; j < abreast; ++j) blocks[i][j] = {counters(i * abreast + j), Words{} + stream};
    math::philox(key, blocks[i], MultiplyLanes());
  }
  for (unsigned i = 0; i < unsigned(groups); ++i, out += 2 * P::size) {
    const auto& block = blocks[i / abreast][i % abreast];
    const auto values = Kind::template pair<P>(typename P::Bits(block.low), typename P::Bits(block.high));
    const auto first = Words(values.first.lanes), second = Words(values.second.lanes);
    P(Vector<T>(Shuffles::even(first, second))).store(out);
    P(Vector<T>(Shuffles::odd(first, second))).store(out + P::size);
  }
}

/// The `count` variates from index `first` on.
template <class Kind, class T>
__attribute__((noinline, flatten)) void draw_run(math::Key key, unsigned stream, std::uint64_t first,
                                                 std::int64_t count, T* out) {
  constexpr int per_group = 2 * Pack<T>::size;
  while (count > 0) {
    // Whole groups go straight to `out`, and a ragged start or end goes through a buffer.
    const int skipped = first % per_counter<T>;
    const bool whole = skipped == 0 && count >= per_group;
    const int groups = whole ? math::min<std::int64_t>(count / per_group, pass_groups) : 1;
    const std::int64_t made = math::min<std::int64_t>(count, groups * per_group - skipped);
    const Words start = WordShuffles<>::riffled + first / per_counter<T>;
    const auto counters = [&](unsigned long long group) { return start + group * word_lanes; };
    T ragged[per_group];
    draw_groups<Kind>(key, stream, groups, counters, whole ? out : ragged);
    if (!whole) std::memcpy(out, ragged + skipped, made * sizeof(T));
    first += made, count -= made, out += made;
  }
}

/// The variates at the `count` indices first + offsets[i]. Each takes a whole counter.
template <class Kind, class T>
__attribute__((noinline, flatten)) void draw_scattered(math::Key key, unsigned stream, std::uint64_t first,
                                                       const int* offsets, int count, T* out) {
  constexpr int most = pass_groups * word_lanes;
  for (; count > 0; count -= most, offsets += most, out += most) {
    const int made = math::min(count, most);
    const auto counters = [&](int group) {
      Words own{};
#pragma GCC unroll 8
      for (int lane = 0; lane < word_lanes; ++lane)
        own[lane] = offsets[math::min(group * word_lanes + int(WordShuffles<>::riffled[lane]), made - 1)];
      return (own + first) / per_counter<T>;
    };
    T values[most * per_counter<T>];
    draw_groups<Kind>(key, stream, (made + word_lanes - 1) / word_lanes, counters, values);
    for (int i = 0; i < made; ++i)
      out[i] = values[i * per_counter<T> + (first + offsets[i]) % per_counter<T>];
  }
}

}  // namespace variate::cpu::VARIATE_ISA
