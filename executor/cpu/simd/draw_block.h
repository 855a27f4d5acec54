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

  static constexpr Words ascending{Lane...};
  /// Counters in this order, and these plus 2, come out ascending from `halves`.
  static constexpr Words paired{(Lane / 2 * 4 + Lane % 2)...};

  /// a0 b0 a2 b2 ...
  VARIATE_INLINE static Words even(Words a, Words b) {
    return __builtin_shufflevector(a, b, (Lane / 2 * 2 + Lane % 2 * word_lanes)...);
  }
  /// a1 b1 a3 b3 ...
  VARIATE_INLINE static Words odd(Words a, Words b) {
    return __builtin_shufflevector(a, b, (Lane / 2 * 2 + 1 + Lane % 2 * word_lanes)...);
  }
};

/// The low (0) or high (1) halves of the lanes a0 a1 b0 b1 a2 a3 b2 b3 ...
template <int Half, int... Lane>
VARIATE_INLINE Vector<unsigned> halves(Words a, Words b, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(Vector<unsigned>(a), Vector<unsigned>(b),
                                 (Lane / 4 * 4 + Lane % 2 * 2 + Half + Lane / 2 % 2 * 2 * word_lanes)...);
}

/// op::ScalarNoise for the elements of one pack, from index `first` on.
template <class T>
struct PackNoise {
  math::Key key;
  unsigned long long first;

  VARIATE_INLINE math::Attempt<Pack<T>> operator()(unsigned long long n) const {
    if constexpr (math::is_single<T>) {
      const Words index = WordShuffles<>::paired + first;
      math::Block<Words> blocks[2] = {{index, Words{} + n}, {index + 2, Words{} + n}};
      math::philox(key, blocks, MultiplyLanes());
      constexpr auto lanes = std::make_integer_sequence<int, Pack<T>::size>();
      return {halves<0>(blocks[0].low, blocks[1].low, lanes), halves<1>(blocks[0].low, blocks[1].low, lanes),
              halves<0>(blocks[0].high, blocks[1].high, lanes),
              halves<1>(blocks[0].high, blocks[1].high, lanes)};
    } else {
      const Words index = WordShuffles<>::ascending + first;
      math::Block<Words> blocks[2] = {{index, Words{} + 2 * n}, {index, Words{} + (2 * n + 1)}};
      math::philox(key, blocks, MultiplyLanes());
      return {blocks[0].low, blocks[0].high, blocks[1].low, blocks[1].high};
    }
  }
};

/// How many vectors of counters go through Philox side by side.
inline constexpr int streams = 4;
/// The most groups in a pass. A group is word_lanes counters, which make two packs of values.
inline constexpr int pass_groups = 32;

/// Fills `out` with the values of `groups` groups, from `counter` on. As two short loops, this keeps the
/// processor busier than one long chain of dependent steps would.
template <class Op, class T>
VARIATE_INLINE void draw_groups(math::Key key, std::uint64_t counter, int groups, T* out) {
  using P = Pack<T>;
  using Shuffles = WordShuffles<>;
  math::Block<Words> blocks[pass_groups / streams][streams];
  Words counters = Shuffles::riffled + counter;
  for (int i = 0; i * streams < groups; ++i) {
#pragma GCC unroll 8
    for (auto& block : blocks[i]) {
      block = {counters, Words{}};
      counters += word_lanes;
    }
    math::philox(key, blocks[i], MultiplyLanes());
  }
  for (unsigned i = 0; i < unsigned(groups); ++i, out += 2 * P::size) {
    const auto& block = blocks[i / streams][i % streams];
    const auto values = Op::template pair<P>(typename P::Bits(block.low), typename P::Bits(block.high));
    const auto first = Words(values.first.lanes), second = Words(values.second.lanes);
    P(Vector<T>(Shuffles::even(first, second))).store(out);
    P(Vector<T>(Shuffles::odd(first, second))).store(out + P::size);
  }
}

template <class Op, class T>
void draw_direct(math::Key key, std::uint64_t first, std::int64_t count, T* out) {
  constexpr int per_counter = 16 / sizeof(T), per_group = 2 * Pack<T>::size;
  while (count > 0) {
    // Whole groups go straight to `out`, and a ragged start or end goes through a buffer.
    const int skipped = first % per_counter;
    const bool whole = skipped == 0 && count >= per_group;
    const int groups = whole ? math::min<std::int64_t>(count / per_group, pass_groups) : 1;
    const std::int64_t made = math::min<std::int64_t>(count, groups * per_group - skipped);
    T ragged[per_group];
    draw_groups<Op>(key, first / per_counter, groups, whole ? out : ragged);
    if (!whole) std::memcpy(out, ragged + skipped, made * sizeof(T));
    first += made, count -= made, out += made;
  }
}

/// Writes the `count` elements from index `first` on. Bit k of `uniform` says that params[k] is one value for
/// all of them. The arrays need room up to the next multiple of 16 elements.
template <class Op, class T>
__attribute__((flatten)) void draw_block(math::Key key, std::uint64_t first, std::int64_t count,
                                         [[maybe_unused]] const T* const* params,
                                         [[maybe_unused]] unsigned uniform, T* out) {
  if constexpr (Op::arity == 0) {
    draw_direct<Op>(key, first, count, out);
  } else {
    for (std::int64_t i = 0; i < count; i += Pack<T>::size) {
      Pack<T> values[Op::arity];
      for (int k = 0; k < Op::arity; ++k) {
        values[k] = uniform >> k & 1 ? Pack<T>(params[k][0]) : Pack<T>::load(params[k] + i);
      }
      op::draw_with<Op>(PackNoise<T>{key, first + i}, values).store(out + i);
    }
  }
}

}  // namespace variate::cpu::VARIATE_ISA
