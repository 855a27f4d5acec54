#pragma once
// All that differs between instruction sets and that xsimd lacks, or does one lane at a time.

#include <cstdint>
#include <cstring>

// GCC 12 warns about its own AVX-512 intrinsics (GCC bug 105593).
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop

#include "variate/ops/math/bits.h"

namespace variate::cpu::VARIATE_ISA {

#if defined(__AVX512F__)
using Arch = xsimd::avx512bw;
#elif defined(__AVX2__)
using Arch = xsimd::fma3<xsimd::avx2>;
#elif defined(__SSE2__)
using Arch = xsimd::sse2;
#else
using Arch = xsimd::neon64;
#endif

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
inline constexpr bool has_fma = true;
#else
inline constexpr bool has_fma = false;
#endif

template <class T>
using Batch = xsimd::batch<T, Arch>;
template <class T>
using BatchMask = xsimd::batch_bool<T, Arch>;

inline constexpr int register_bytes = sizeof(Batch<float>);
#if defined(__AVX512F__) || defined(__aarch64__)
inline constexpr int register_count = 32;
#else
inline constexpr int register_count = 16;
#endif

/// A register as the compiler's own vector type. Unlike intrinsics, its operators fold into their neighbours.
template <class T>
struct VectorOf {
  using Type __attribute__((vector_size(register_bytes))) = T;
};
template <class T>
using Vector = typename VectorOf<T>::Type;
using Words = Vector<unsigned long long>;

/// The full product of the low 32 bits of each lane and `factor`.
VARIATE_INLINE Words multiply_low(Words x, unsigned factor) {
#if defined(__AVX512F__)
  return Words(_mm512_mul_epu32(__m512i(x), _mm512_set1_epi64(factor)));
#elif defined(__AVX2__)
  return Words(_mm256_mul_epu32(__m256i(x), _mm256_set1_epi64x(factor)));
#elif defined(__SSE2__)
  return Words(_mm_mul_epu32(__m128i(x), _mm_set1_epi64x(factor)));
#else
  return Words(vmull_n_u32(vmovn_u64(uint64x2_t(x)), factor));
#endif
}

template <class T>
VARIATE_INLINE Batch<T> square_root(Batch<T> x) {
#if defined(__aarch64__)
  // xsimd 8 takes only an estimate here, which is NaN at infinity.
  if constexpr (math::is_single<T>) return vsqrtq_f32(x);
#endif
  return xsimd::sqrt(x);
}

/// a b + c, rounded once if `has_fma`. For AVX-512, xsimd 8 would round twice.
template <class T>
VARIATE_INLINE Batch<T> multiply_add(Batch<T> a, Batch<T> b, Batch<T> c) {
#if defined(__AVX512F__)
  if constexpr (math::is_single<T>) {
    return _mm512_fmadd_ps(a, b, c);
  } else {
    return _mm512_fmadd_pd(a, b, c);
  }
#else
  return xsimd::fma(a, b, c);
#endif
}

/// Neither 0, subnormal, negative, infinite nor NaN.
template <class T>
VARIATE_INLINE BatchMask<T> are_positive_normal(Batch<T> x) {
#if defined(__AVX512F__)
  using Register = typename BatchMask<T>::register_type;
  constexpr int every_other_class = 0xff;
  if constexpr (math::is_single<T>) {
    return Register(~_mm512_fpclass_ps_mask(x, every_other_class));
  } else {
    return Register(~_mm512_fpclass_pd_mask(x, every_other_class));
  }
#else
  return (Batch<T>(math::smallest_normal<T>) <= x) & (x <= Batch<T>(math::largest<T>));
#endif
}

/// Reads one byte, 0 or 1, for each lane.
template <class T>
VARIATE_INLINE BatchMask<T> load_mask(const bool* from) {
  using Register = typename BatchMask<T>::register_type;
  constexpr bool single = math::is_single<T>;
#if defined(__AVX512F__)
  const __m128i bytes =
      single ? _mm_loadu_si128(reinterpret_cast<const __m128i*>(from)) : _mm_loadu_si64(from);
  return Register(_mm_test_epi8_mask(bytes, bytes));
#elif defined(__AVX2__)
  if constexpr (single) return Register(-Vector<int>(_mm256_cvtepu8_epi32(_mm_loadu_si64(from))));
  int bytes = 0;
  std::memcpy(&bytes, from, 4);
  return Register(-Words(_mm256_cvtepu8_epi64(_mm_cvtsi32_si128(bytes))));
#else
  int bytes = 0;
  std::memcpy(&bytes, from, Batch<T>::size);
  constexpr auto own = single ? Vector<int>{1, 1 << 8, 1 << 16, 1 << 24} : Vector<int>{1, 1, 1 << 8, 1 << 8};
  return Register((own & bytes) == own);
#endif
}

/// Writes one byte, 0 or 1, for each lane.
template <class T>
VARIATE_INLINE void store_mask(BatchMask<T> mask, bool* to) {
#if defined(__AVX512F__)
  const __m128i bytes = _mm_maskz_set1_epi8(mask.data, 1);
#elif defined(__SSE2__)
#if defined(__AVX2__)
  const auto lanes = __m256i(mask.data);
  __m128i bytes = _mm_packs_epi32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
#else
  __m128i bytes = _mm_packs_epi32(__m128i(mask.data), __m128i(mask.data));
#endif
  if constexpr (!math::is_single<T>) bytes = _mm_packs_epi32(bytes, bytes);
  bytes = _mm_and_si128(_mm_packs_epi16(bytes, bytes), _mm_set1_epi8(1));
#else
  constexpr std::uint8_t step = sizeof(T);
  const uint8x8_t bytes = vqtbl1_u8(uint8x16_t(mask.data), uint8x8_t{0, step, 2 * step, 3 * step}) & 1;
#endif
  std::memcpy(to, &bytes, Batch<T>::size);
}

/// `store_mask` for consecutive masks.
template <class T, std::size_t Count>
VARIATE_INLINE void store_masks(const BatchMask<T> (&masks)[Count], bool* to) {
#if defined(__AVX512F__)
  // Joined, they fill a register of bytes.
  if constexpr (Count == sizeof(T)) {
    const auto sixteen = [&](std::size_t j) -> __mmask16 {
      if constexpr (math::is_single<T>) return masks[j].data;
      return _mm512_kunpackb(masks[2 * j + 1].data, masks[2 * j].data);
    };
    const __mmask64 all =
        _mm512_kunpackd(_mm512_kunpackw(sixteen(3), sixteen(2)), _mm512_kunpackw(sixteen(1), sixteen(0)));
    return _mm512_storeu_si512(to, _mm512_maskz_set1_epi8(all, 1));
  }
#elif defined(__AVX2__)
  // Narrowing a register's worth at once takes a third of the shuffles.
  if constexpr (Count % sizeof(T) == 0) {
    const auto words = [&](std::size_t j) {
      if constexpr (math::is_single<T>) return __m256i(masks[j].data);
      return _mm256_packs_epi32(__m256i(masks[2 * j].data), __m256i(masks[2 * j + 1].data));
    };
#pragma GCC unroll 2
    for (std::size_t j = 0; j < Count * 4 / sizeof(T); j += 4) {
      __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(words(j), words(j + 1)),
                                         _mm256_packs_epi32(words(j + 2), words(j + 3)));
      // The packing kept each half of a register to itself, so the two are now interleaved.
      if constexpr (math::is_single<T>) {
        bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
      } else {
        const __m128i order = _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
        bytes =
            _mm256_shuffle_epi8(_mm256_permute4x64_epi64(bytes, 0xd8), _mm256_broadcastsi128_si256(order));
      }
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(to + 8 * j), _mm256_abs_epi8(bytes));
    }
    return;
  }
#endif
#pragma GCC unroll 8
  for (std::size_t j = 0; j < Count; ++j) store_mask<T>(masks[j], to + j * Batch<T>::size);
}

/// x, which GCC would otherwise load again for each use.
template <class V>
VARIATE_INLINE V in_register(V x) {
#if defined(__SSE2__)
  asm("" : "+v"(x));
#endif
  return x;
}

/// The compiler leaves this out after a call with vector arguments, and then the caller's SSE code stalls.
VARIATE_INLINE void leave_kernel() {
#if defined(__AVX2__)
  _mm256_zeroupper();
#endif
}

}  // namespace variate::cpu::VARIATE_ISA
