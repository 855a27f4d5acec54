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

/// Of the ops that are paired, these depend on the order of their arguments.
template <class O>
inline constexpr bool is_ordered = std::is_same_v<O, op::Subtract> || std::is_same_v<O, op::Divide>;

/// The inner op has an argument that is not uniform, and where their order is free, that is its first.
template <class Inner>
constexpr bool has_kernel(unsigned uniform) {
  return (uniform & 1) == 0 || (is_ordered<Inner> && (uniform & 2) == 0);
}

template <class Inner, class O, class T, unsigned Pattern = 0, std::size_t... I>
Instruction::Kernel with_pattern(unsigned uniform, std::index_sequence<I...> arguments) {
  if constexpr (has_kernel<Inner>(Pattern)) {
    if (uniform == Pattern) return run_elementwise<O, T, Pattern, I...>;
  }
  if constexpr (Pattern + 1 < 1U << O::arity)
    return with_pattern<Inner, O, T, Pattern + 1>(uniform, arguments);
  return nullptr;
}

template <class Inner, class Outer>
Instruction::Kernel find_pair(const OpPair& ops, DType lane, unsigned uniform) {
  if (std::strcmp(Inner::name, ops.inner) != 0 || std::strcmp(Outer::name, ops.outer) != 0) return nullptr;
  const auto pick = [&]<class O>(O) {
    const auto arguments = std::make_index_sequence<O::arity>();
    return lane == DType::float32 ? with_pattern<Inner, O, float>(uniform, arguments)
                                  : with_pattern<Inner, O, double>(uniform, arguments);
  };
  if (!is_ordered<Outer> || ops.position == 0) return pick(Pair<Inner, Outer, 0>());
  if constexpr (std::is_same_v<Outer, op::Subtract>) return pick(Pair<Inner, Outer, 1>());
  return nullptr;
}

template <class Inner, class... Outers>
Instruction::Kernel find_outer(op::List<Outers...> /*outers*/, const OpPair& ops, DType lane,
                               unsigned uniform) {
  Instruction::Kernel found = nullptr;
  (void)(((found = find_pair<Inner, Outers>(ops, lane, uniform)) != nullptr) || ...);
  return found;
}

template <class... Inners>
Instruction::Kernel find_inner(op::List<Inners...> /*inners*/, const OpPair& ops, DType lane,
                               unsigned uniform) {
  // The simplifier moves negations outwards, so one seldom comes first.
  using Outers = op::List<Inners..., op::Negative, op::Divide>;
  Instruction::Kernel found = nullptr;
  (void)(((found = find_outer<Inners>(Outers(), ops, lane, uniform)) != nullptr) || ...);
  return found;
}

}  // namespace

Instruction::Kernel pair_kernel(const OpPair& ops, DType lane, unsigned uniform) {
  using Inners = op::List<op::Add, op::Subtract, op::Multiply, op::StrongMultiply, op::Square>;
  return find_inner(Inners(), ops, lane, uniform);
}

}  // namespace variate::cpu::VARIATE_ISA
