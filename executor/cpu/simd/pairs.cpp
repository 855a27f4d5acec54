// A cheap op spends its time loading and storing, so two of them in one kernel cost little more than one.

#include "variate/executor/cpu/simd/entry_points.h"
#include "variate/executor/cpu/simd/lanes.h"
#include "variate/ops/arithmetic_ops.h"

namespace variate::cpu::VARIATE_ISA {
namespace {

template <class O>
struct Quickest {
  using Type = O;
};
template <class O>
requires requires { typename O::UnlessNan; }
struct Quickest<O> {
  using Type = typename O::UnlessNan;
};

/// The two round as they would apart, so pairing never changes a result.
template <class Inner, class Outer, int Position>
struct PlainPair : op::Elementwise<Inner::arity + Outer::arity - 1> {
  template <class T, class... Rest>
  VARIATE_INLINE static T finish(T inner, Rest... other) {
    if constexpr (Position == 0) {
      return Outer::eval(inner, other...);
    } else {
      return Outer::eval(other..., inner);
    }
  }
  template <class T, class... Rest>
  VARIATE_INLINE static T eval(T x, Rest... rest) {
    if constexpr (Inner::arity == 1) {
      return finish(Inner::eval(x), rest...);
    } else {
      return [&](T y, auto... other) { return finish(Inner::eval(x, y), other...); }(rest...);
    }
  }
};

template <class Inner, class Outer, int Position>
struct Pair : PlainPair<Inner, Outer, Position> {};

/// Every op that is paired passes NaN on, so one test at the end covers both.
template <class Inner, class Outer, int Position>
requires requires { typename Inner::UnlessNan; } || requires {
  typename Outer::UnlessNan;
}
struct Pair<Inner, Outer, Position> : PlainPair<Inner, Outer, Position> {
  using UnlessNan = PlainPair<typename Quickest<Inner>::Type, typename Quickest<Outer>::Type, Position>;
};

template <class O, class T, unsigned Uniform, std::size_t... I>
Instruction::Kernel kernel_of(std::index_sequence<I...> /*arguments*/) {
  return run_elementwise<O, T, Uniform, I...>;
}

template <class O, class T, std::size_t... I>
Instruction::Kernel with_pattern(unsigned uniform, std::index_sequence<I...> arguments) {
  // To keep the kernels few, at most one argument may be uniform.
  Instruction::Kernel found = uniform == 0 ? run_elementwise<O, T, 0, I...> : nullptr;
  ((found = uniform == 1U << I ? kernel_of<O, T, 1U << I>(arguments) : found), ...);
  return found;
}

template <class Inner, class Outer>
Instruction::Kernel find_pair(const OpPair& ops, DType lane, unsigned uniform) {
  if (std::strcmp(Inner::name, ops.inner) != 0 || std::strcmp(Outer::name, ops.outer) != 0) return nullptr;
  const auto pick = [&]<class O>(O) {
    const auto arguments = std::make_index_sequence<O::arity>();
    return lane == DType::float32 ? with_pattern<O, float>(uniform, arguments)
                                  : with_pattern<O, double>(uniform, arguments);
  };
  // Of these ops, only subtraction depends on the order of its arguments.
  if constexpr (std::is_same_v<Outer, op::Subtract>) {
    if (ops.position == 1) return pick(Pair<Inner, Outer, 1>());
  }
  return pick(Pair<Inner, Outer, 0>());
}

template <class Inner, class... Outers>
Instruction::Kernel find_outer(op::List<Outers...> /*outers*/, const OpPair& ops, DType lane,
                               unsigned uniform) {
  Instruction::Kernel found = nullptr;
  (void)(((found = find_pair<Inner, Outers>(ops, lane, uniform)) != nullptr) || ...);
  return found;
}

template <class... Ops>
Instruction::Kernel find_inner(op::List<Ops...> paired, const OpPair& ops, DType lane, unsigned uniform) {
  Instruction::Kernel found = nullptr;
  (void)(((found = find_outer<Ops>(paired, ops, lane, uniform)) != nullptr) || ...);
  return found;
}

}  // namespace

Instruction::Kernel pair_kernel(const OpPair& ops, DType lane, unsigned uniform) {
  using Paired = op::List<op::Add, op::Subtract, op::Multiply, op::StrongMultiply, op::Square, op::Negative>;
  return find_inner(Paired(), ops, lane, uniform);
}

}  // namespace variate::cpu::VARIATE_ISA
