// Running sums. Several run side by side, which hides the latency of each addition.

#include "variate/executor/cpu/simd/entry_points.h"
#include "variate/executor/cpu/simd/pack.h"

namespace variate::cpu::VARIATE_ISA {
namespace {

using variate::kernels::Scan;

/// Sums this short round little in the precision of their terms. Longer ones run in float64.
constexpr std::int64_t few_terms = 8;

/// `count` sums of `length` terms that lie `step` apart, which start `gap` from each other.
template <class Total, int Abreast = 4, class T>
VARIATE_INLINE void scan_apart(const T* __restrict in, T* __restrict out, std::int64_t length,
                               std::int64_t step, std::int64_t gap, std::int64_t count) {
  for (; count >= Abreast; count -= Abreast, in += Abreast * gap, out += Abreast * gap) {
    Total totals[Abreast] = {};
    for (std::int64_t i = 0, at = 0; i < length; ++i, at += step) {
#pragma GCC unroll 4
      for (int j = 0; j < Abreast; ++j) {
        totals[j] += in[at + j * gap];
        // Gathering them into one register would cost more than it saves.
        if constexpr (std::is_same_v<T, double>) totals[j] = in_register(totals[j]);
        out[at + j * gap] = static_cast<T>(totals[j]);
      }
    }
  }
  if constexpr (Abreast > 1) scan_apart<Total, Abreast - 1>(in, out, length, step, gap, count);
}

/// The same for many sums that start side by side.
template <class Total, class T>
VARIATE_INLINE void scan_columns(const T* in, T* out, std::int64_t length, std::int64_t step,
                                 std::int64_t columns) {
  constexpr std::int64_t most = 256;
  for (std::int64_t first = 0; first < columns; first += most) {
    const std::int64_t width = math::min(most, columns - first);
    Total totals[most];
#pragma omp simd
    for (std::int64_t j = 0; j < width; ++j)
      out[first + j] = static_cast<T>(totals[j] = Total(0) + in[first + j]);
    for (std::int64_t i = 1, at = first + step; i < length; ++i, at += step) {
#pragma omp simd
      for (std::int64_t j = 0; j < width; ++j) out[at + j] = static_cast<T>(totals[j] += in[at + j]);
    }
  }
}

/// With the length known, the compiler takes several rows in one register.
template <int Length, bool Reverse, class T>
void scan_short_rows(const T* in, T* out, std::int64_t rows) {
#pragma omp simd
  for (std::int64_t row = 0; row < rows; ++row) {
    T total = 0;
#pragma GCC unroll 4
    for (int i = 0; i < Length; ++i) {
      const std::int64_t at = row * Length + (Reverse ? Length - 1 - i : i);
      out[at] = total += in[at];
    }
  }
}

template <class T, class Total>
void scan_as(const Scan& scan, const std::byte* from, std::byte* to) {
  const auto [dtype, rows, length, inner, reverse] = scan;
  if (length == 0) return;
  const T* in = reinterpret_cast<const T*>(from);
  T* out = reinterpret_cast<T*>(to);
  if constexpr (std::is_same_v<T, Total>) {
    if (inner == 1 && length == 2)
      return (reverse ? scan_short_rows<2, true, T> : scan_short_rows<2, false, T>)(in, out, rows);
    if (inner == 1 && length == 3)
      return (reverse ? scan_short_rows<3, true, T> : scan_short_rows<3, false, T>)(in, out, rows);
  }
  const std::int64_t start = reverse ? (length - 1) * inner : 0, step = reverse ? -inner : inner;
  in += start, out += start;
  if (inner == 1) return scan_apart<Total>(in, out, length, step, length, rows);
  for (std::int64_t row = 0; row < rows; ++row, in += length * inner, out += length * inner)
    inner < 8 ? scan_apart<Total>(in, out, length, step, 1, inner)
              : scan_columns<Total>(in, out, length, step, inner);
}

}  // namespace

void run_scan(const Scan& scan, const std::byte* in, std::byte* out) {
  if (scan.dtype == DType::float64) return scan_as<double, double>(scan, in, out);
  if (scan.dtype != DType::float32) return scan_as<std::int64_t, std::uint64_t>(scan, in, out);
  (scan.length <= few_terms ? scan_as<float, float> : scan_as<float, double>)(scan, in, out);
}

}  // namespace variate::cpu::VARIATE_ISA
