#pragma once
// The loop around an elementwise op's `eval`. Floats go through it in packs; integers, booleans and
// conversions go as scalars, in loops simple enough for the compiler to vectorise.

#include "variate/executor/cpu/kernels.h"
#include "variate/executor/cpu/simd/overlapped.h"
#include "variate/executor/cpu/simd/pack_math.h"
#include "variate/executor/cpu/simd/prefetcher.h"
#include "variate/ops/lane_types.h"

namespace variate::cpu::VARIATE_ISA {

/// A light op gets a kernel for each pattern of uniform arguments. The others share one kernel, which finds
/// the pattern in the instruction.
inline constexpr unsigned any_pattern = ~0U;

/// Reads an argument whose elements are `Stored` as values of type V: a scalar, a pack or a mask.
template <class V, class Stored, bool Uniform>
struct Stream {
  VARIATE_INLINE explicit Stream(const std::byte* slot) : data(reinterpret_cast<const Stored*>(slot)) {
    if constexpr (Uniform) one = V(*data);
  }
  VARIATE_INLINE V operator[](std::int64_t i) const {
    if constexpr (Uniform) {
      return one;
    } else if constexpr (std::is_same_v<V, bool>) {
      // GCC vectorises few loops that load a bool.
      return reinterpret_cast<const unsigned char*>(data)[i] != 0;
    } else if constexpr (math::IsScalar<V>) {
      return data[i];
    } else {
      return V::load(data + i);
    }
  }

  const Stored* data;
  V one{};
};

template <class O, class T>
inline constexpr bool uses_packs = std::is_floating_point_v<T>&& O::typing != op::Typing::conversion;

/// What `eval` takes for argument I.
template <class O, class T, std::size_t I>
using ValueOf = std::conditional_t<
    !uses_packs<O, T>, op::ArgumentOf<O, T, I>,
    std::conditional_t<std::is_same_v<op::ArgumentOf<O, T, I>, bool>, PackMask<T>, Pack<T>>>;

/// Takes the packs J from element `at` on through the op.
template <class O, class T, class Out, std::size_t... J, class... Streams>
VARIATE_INLINE void map_packs(std::index_sequence<J...> /*packs*/, std::int64_t at, Out* out,
                              const Streams&... args) {
  constexpr int step = Pack<T>::size;
  const auto eval = [&](auto op, std::size_t j) { return op.eval(args[at + j * step]...); };
  if constexpr (std::is_same_v<Out, bool>) {
    const BatchMask<T> masks[] = {eval(O(), J).lanes...};
    store_masks<T>(masks, out + at);
  } else {
    if constexpr (sizeof...(J) == 4 && requires { typename O::UnlessNan; }) {
      const Pack<T> quick[] = {eval(typename O::UnlessNan(), J)...};
      if (!any(isnan((quick[0] + quick[1]) + (quick[2] + quick[3])))) [[likely]]
        return (quick[J].store(out + at + J * step), ...);
      asm volatile(
          "" ::
              : "memory");  // the arguments are loaded again, not kept in registers for this rare case
    }
    (eval(O(), J).store(out + at + J * step), ...);
  }
}

template <class O, class T, class Out, class... Streams>
VARIATE_INLINE void map_light(std::int64_t count, Out* out, const Prefetcher<T> prefetch,
                              const Streams... args) {
  if constexpr (uses_packs<O, T>) {
    constexpr std::int64_t step = Pack<T>::size, unroll = std::is_same_v<Out, bool> ? sizeof(T) : 4;
    std::int64_t at = 0;
    for (; at + unroll * step <= count; at += unroll * step) {
#pragma GCC unroll 4
      for (int i = 0; O::cost >= slow_cost && i < unroll; ++i) prefetch(at + i * step);
      map_packs<O, T>(std::make_index_sequence<unroll>(), at, out, args...);
    }
    for (; at < count; at += step) map_packs<O, T>(std::index_sequence<0>(), at, out, args...);
  } else if constexpr (std::is_same_v<T, bool> && std::is_same_v<Out, bool>) {
    // In whole registers, or a short block would spend most of its time on the last few.
    for (std::int64_t at = 0; at < count; at += register_bytes) {
#pragma omp simd
      for (int i = 0; i < register_bytes; ++i) out[at + i] = O::eval(args[at + i]...);
    }
  } else {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) out[i] = O::eval(args[i]...);
  }
}

/// An argument of a costly op. Lanes past the end repeat a real element, so that stale memory cannot
/// send the op down a slow path.
template <class T>
struct PaddedStream {
  VARIATE_INLINE PaddedStream(const std::byte* slot, bool uniform, std::int64_t count)
      : data(reinterpret_cast<const T*>(slot)),
        whole(uniform ? 0 : count - count % Pack<T>::size),
        last(data[whole == count ? 0 : whole]) {
    if (!uniform && whole < count)
      last = select(first_lanes<T>(count - whole), Pack<T>::load(data + whole), last);
  }
  VARIATE_INLINE Pack<T> operator[](std::int64_t i) const {
    return i < whole ? Pack<T>::load(data + i) : last;
  }

  const T* data;
  std::int64_t whole;
  Pack<T> last;
};

template <class O, class T, class... Streams>
VARIATE_INLINE void map_costly(std::int64_t count, T* out, const Prefetcher<T> prefetch,
                               const Streams... args) {
  std::int64_t i = 0;
  static_assert(2 * register_bytes <= overrun_bytes);
  if constexpr (HasHalves<O, T> && prefers_abreast<O, T>) {
    i = map_abreast<O>(out, args.data..., args.whole..., prefetch, std::make_integer_sequence<int, 4>());
  } else if constexpr (HasHalves<O, T>) {
    i = map_overlapped<O>(out, args.data..., args.whole..., prefetch);
  }
  for (; i < count; i += Pack<T>::size) {
    if constexpr (O::arity == 1) prefetch(i);
    O::eval(args[i]...).store(out + i);
  }
  leave_kernel();
}

template <class O, class T, unsigned Uniform, std::size_t... I>
__attribute__((flatten)) void run_elementwise(const Instruction& in, Block& block) {
  auto* out = reinterpret_cast<op::ResultOf<O, T>*>(block.slots[in.out]);
  const std::int64_t count = block.rows * *in.width;
  if constexpr (Uniform == any_pattern) {
    if (count > 0)
      map_costly<O>(count, out, Prefetcher<T>(in, block),
                    PaddedStream<T>(block.slots[in.args[I]], in.uniform >> I & 1, count)...);
  } else {
    constexpr bool is_single_element = Uniform + 1 == 1U << O::arity;
    map_light<O, T>(is_single_element ? 1 : count, out,
                    O::cost >= slow_cost ? Prefetcher<T>(in, block) : Prefetcher<T>(),
                    Stream<ValueOf<O, T, I>, op::ArgumentOf<O, T, I>, (Uniform >> I & 1) != 0>(
                        block.slots[in.args[I]])...);
  }
}

/// The kernels that store an op's result.
struct Mapping {
  template <class O, class T, unsigned Pattern = 0, std::size_t... I>
  static Instruction::Kernel kernel(unsigned uniform, std::index_sequence<I...> arguments) {
    if constexpr (O::cost >= light_cost && uses_packs<O, T>) {
      return run_elementwise<O, T, any_pattern, I...>;
    } else if constexpr (Pattern + 1 == 1U << O::arity) {
      return run_elementwise<O, T, Pattern, I...>;
    } else {
      return uniform == Pattern ? run_elementwise<O, T, Pattern, I...>
                                : kernel<O, T, Pattern + 1>(uniform, arguments);
    }
  }
};

/// The kernel that `Maker` has for the op of this name in a list of ops, or of lists; null if it is not
/// there.
template <class Maker, class O>
Instruction::Kernel find_kernel(O /*op*/, const char* name, DType lane, unsigned uniform) {
  if (O::name[0] != name[0] || std::strcmp(O::name, name) != 0) return nullptr;
  return with_type(lane, [&]<class T>(T) -> Instruction::Kernel {
    if constexpr (op::takes<O, T>)
      return Maker::template kernel<O, T>(uniform, std::make_index_sequence<O::arity>());
    return nullptr;
  });
}

template <class Maker, class... Ops>
Instruction::Kernel find_kernel(op::List<Ops...> /*ops*/, const char* name, DType lane, unsigned uniform) {
  Instruction::Kernel found = nullptr;
  (void)(((found = find_kernel<Maker>(Ops{}, name, lane, uniform)) != nullptr) || ...);
  return found;
}

}  // namespace variate::cpu::VARIATE_ISA
