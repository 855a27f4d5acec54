#pragma once
// Moving lanes about: packs at the edge of a matrix, and squares of as many packs as a pack has lanes.

#include "variate/executor/cpu/simd/pack.h"

namespace variate::cpu::VARIATE_ISA {

template <class T>
using LaneNumbers = std::make_integer_sequence<int, Pack<T>::size>;

/// A lane number for each lane of a pack.
template <class T>
using LaneIndex = Vector<std::conditional_t<math::is_single<T>, std::int32_t, std::int64_t>>;

template <class T>
VARIATE_INLINE LaneIndex<T> own_lanes() {
  const auto list = []<int... Lane>(std::integer_sequence<int, Lane...>) { return LaneIndex<T>{Lane...}; };
  return list(LaneNumbers<T>());
}

/// SSE2 has no instruction for `permute`.
inline constexpr bool can_permute = !std::is_same_v<Arch, xsimd::sse2>;

/// Lane i of the result is lane `index[i]` of x, modulo their number.
template <class T>
VARIATE_INLINE Pack<T> permute(Pack<T> x, LaneIndex<T> index) {
#ifdef __clang__
  return Pack<T>(__builtin_shufflevector(x.lanes, index));
#else
  return Pack<T>(__builtin_shuffle(x.lanes, index));
#endif
}

/// Loads the first `count` lanes, and zeros for the others, whose memory it does not touch.
template <class T>
class PartialLoad {
 public:
  VARIATE_INLINE explicit PartialLoad(std::int64_t count)
      : wanted_(own_lanes<T>() < static_cast<int>(count)) {}

  VARIATE_INLINE Pack<T> operator()(const T* from) const {
#if defined(__AVX512F__)
    if constexpr (math::is_single<T>) {
      return Pack<T>(Vector<T>(_mm512_maskz_loadu_ps(_mm512_movepi32_mask(__m512i(wanted_)), from)));
    } else {
      return Pack<T>(Vector<T>(_mm512_maskz_loadu_pd(_mm512_movepi64_mask(__m512i(wanted_)), from)));
    }
#elif defined(__AVX2__)
    if constexpr (math::is_single<T>) {
      return Pack<T>(Vector<T>(_mm256_maskload_ps(from, __m256i(wanted_))));
    } else {
      return Pack<T>(Vector<T>(_mm256_maskload_pd(from, __m256i(wanted_))));
    }
#else
    Pack<T> pack(T(0));
#pragma GCC unroll 4
    for (int i = 0; i < Pack<T>::size; ++i) {
      if (wanted_[i] != 0) pack.lanes[i] = from[i];
    }
    return pack;
#endif
  }

 private:
  LaneIndex<T> wanted_;
};

/// Copies fewer than 2 `Part` elements, in pieces whose sizes the compiler knows.
template <int Part, class T>
VARIATE_INLINE void copy_few(T* to, const T* from, std::int64_t count) {
  if ((count & Part) != 0) std::memcpy(to, from, Part * sizeof(T));
  if constexpr (Part > 1) copy_few<Part / 2>(to + (count & Part), from + (count & Part), count);
}

/// Stores the first `count` lanes, which are not all.
template <class T>
VARIATE_INLINE void store_first(Pack<T> x, std::int64_t count, T* to) {
#if defined(__AVX512F__)
  _mm512_mask_storeu_epi32(to, (1U << count * sizeof(T) / 4) - 1, __m512i(x.lanes));
#else
  copy_few<Pack<T>::size / 2>(to, reinterpret_cast<const T*>(&x), count);
#endif
}

/// Seen as two rows of blocks of `Distance` lanes, transposes each 2 by 2 group of blocks.
template <int Distance, class T, int... Lane>
VARIATE_INLINE void exchange(Pack<T>& a, Pack<T>& b, std::integer_sequence<int, Lane...> /*lanes*/) {
  constexpr int size = Pack<T>::size;
  const auto x = a.lanes, y = b.lanes;
  a.lanes = __builtin_shufflevector(x, y, (Lane & Distance ? Lane + size - Distance : Lane)...);
  b.lanes = __builtin_shufflevector(x, y, (Lane & Distance ? Lane + size : Lane + Distance)...);
}

/// In each group of `Width` lanes, lane i of the result combines that group of `square[i]`: fewer shuffles
/// than folding each pack alone.
template <int Width, class T, class F>
VARIATE_INLINE Pack<T> fold_each(Pack<T>* square, F combine) {
  constexpr int distance = Width / 2;
  if constexpr (distance == 0) {
    return square[0];
  } else {
#pragma GCC unroll 8
    for (int i = 0; i < distance; ++i) {
      exchange<distance>(square[i], square[i + distance], LaneNumbers<T>());
      square[i] = combine(square[i], square[i + distance]);
    }
    return fold_each<distance>(square, combine);
  }
}

template <class T, int Distance = Pack<T>::size / 2>
VARIATE_INLINE void transpose(Pack<T>* square) {
  if constexpr (Distance > 0) {
#pragma GCC unroll 16
    for (int i = 0; i < Pack<T>::size; ++i) {
      if ((i & Distance) == 0) exchange<Distance>(square[i], square[i + Distance], LaneNumbers<T>());
    }
    transpose<T, Distance / 2>(square);
  }
}

}  // namespace variate::cpu::VARIATE_ISA
