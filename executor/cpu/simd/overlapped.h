#pragma once
// An exponential or a logarithm is one chain of dependent steps, too long for the processor to overlap many
// by itself. So these ops come in two halves, and a loop starts the next two packs before it finishes this
// one. The halves are those of the op's own `eval`, and give the same bits.

#include "variate/executor/cpu/simd/exp_log.h"
#include "variate/ops/elementary_ops.h"
#include "variate/ops/logistic_ops.h"

namespace variate::cpu::VARIATE_ISA {

/// An op that has halves adds `is_ordinary(x)`, and for such an x, `start(x)` and `finish(started)`.
template <class O, class T>
struct Halves {};

template <class T>
struct ExpHalves {
  VARIATE_INLINE static PackMask<T> is_ordinary(Pack<T> x) { return abs(x) < exp_limit<T>; }
  VARIATE_INLINE static ExpReduction<T> start(Pack<T> x) { return ExpReduction<T>(x); }
  VARIATE_INLINE static Pack<T> finish(const ExpReduction<T>& x) { return x.scale(x.expm1_r() + T(1)); }
};

template <class T>
struct Halves<op::Exp, T> : ExpHalves<T> {};

template <class T>
struct Halves<op::Decay, T> : Halves<op::Exp, T> {
  VARIATE_INLINE static auto start(Pack<T> x) { return Halves<op::Exp, T>::start(-abs(x)); }
};

template <class T>
struct Halves<op::Expm1, T> : ExpHalves<T> {
  // At a zero, the sign has to come from the argument.
  VARIATE_INLINE static PackMask<T> is_ordinary(Pack<T> x) { return abs(x) < exp_limit<T> && x != T(0); }
  VARIATE_INLINE static Pack<T> finish(const ExpReduction<T>& x) { return ordinary_expm1(x); }
};

template <class T>
struct LogHalves {
  using Reduction = math::LogReduction<Pack<T>>;
  VARIATE_INLINE static Pack<T> finish(const Reduction& x) { return x.finish(); }
};

template <class T>
struct Halves<op::Log, T> : LogHalves<T> {
  VARIATE_INLINE static PackMask<T> is_ordinary(Pack<T> x) { return is_positive_normal(x); }
  VARIATE_INLINE static auto start(Pack<T> x) { return LogHalves<T>::Reduction::of(x); }
};

template <class T>
struct Halves<op::Log1p, T> : LogHalves<T> {
  VARIATE_INLINE static PackMask<T> is_ordinary(Pack<T> x) { return has_ordinary_log1p(x) && x != T(0); }
  VARIATE_INLINE static auto start(Pack<T> x) { return LogHalves<T>::Reduction::of_one_plus(x); }
};

#if defined(__AVX512F__)
template <class Tabled, class T>
struct TabledHalves {
  static constexpr bool is_short = true;
  VARIATE_INLINE static PackMask<T> is_ordinary(Pack<T> /*x*/) { return PackMask<T>(true); }
  VARIATE_INLINE static Tabled start(Pack<T> x) { return Tabled(x); }
  VARIATE_INLINE static Pack<T> finish(const Tabled& x) { return x.finish(); }
};

template <>
struct Halves<op::Exp, double> : TabledHalves<TabledExp, double> {};
template <>
struct Halves<op::Log, float> : TabledHalves<TabledLog, float> {};
#endif

template <class O, class T>
concept HasHalves = requires(Pack<T> x) {
  Halves<O, T>::start(x);
};

/// Maps `count` elements, a whole number of packs, and reads two packs beyond them. It returns how far it
/// got: to the first pack that is not ordinary.
template <class O, class T, class Prefetch>
VARIATE_INLINE std::int64_t map_overlapped(T* out, const T* x, std::int64_t count, Prefetch prefetch) {
  using H = Halves<O, T>;
  constexpr int step = Pack<T>::size;
  if (count == 0) return 0;
  const auto at = [&](std::int64_t i) { return Pack<T>::load(x + i); };
  auto now = H::start(at(0)), next = H::start(at(step));
  std::int64_t i = 0;
  for (; i < count && all(H::is_ordinary(at(i))); i += step) {
    prefetch(i);
    const auto last = H::start(at(i + 2 * step));
    H::finish(now).store(out + i);
    now = next, next = last;
  }
  return i;
}

/// On AVX-512 short chains, as those of float32 are, do better side by side.
template <class O, class T>
inline constexpr bool prefers_abreast = register_bytes == 64 &&
                                        (math::is_single<T> || requires { Halves<O, T>::is_short; });

/// The same as `map_overlapped`, the packs J at a time. It leaves the last few.
template <class O, class T, class Prefetch, int... J>
VARIATE_INLINE std::int64_t map_abreast(T* out, const T* x, std::int64_t count, Prefetch prefetch,
                                        std::integer_sequence<int, J...> /*packs*/) {
  using H = Halves<O, T>;
  constexpr std::int64_t step = Pack<T>::size, group = sizeof...(J) * step;
  std::int64_t i = 0;
  for (; i + group <= count; i += group) {
    const Pack<T> given[] = {Pack<T>::load(x + i + J * step)...};
    if (!all((H::is_ordinary(given[J]) && ...))) break;
    (prefetch(i + J * step), ...);
    const decltype(H::start(given[0])) started[] = {H::start(given[J])...};
    (H::finish(started[J]).store(out + i + J * step), ...);
  }
  return i;
}

}  // namespace variate::cpu::VARIATE_ISA
