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

}  // namespace variate::cpu::VARIATE_ISA
