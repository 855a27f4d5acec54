#pragma once
// The C++ types that an elementwise op's `eval` is instantiated for.

#include <cstdint>
#include <type_traits>
#include <utility>

#include "variate/ops/elementwise.h"

namespace variate::op {

/// Whether the op computes on lanes of type T.
template <class O, class T>
inline constexpr bool takes = [] {
  switch (O::typing) {
    case Typing::real:
    case Typing::predicate: return std::is_floating_point_v<T>;
    case Typing::wide: return std::is_same_v<T, double>;
    case Typing::number:
    case Typing::comparison: return !std::is_same_v<T, bool>;
    case Typing::logic: return std::is_same_v<T, bool>;
    default: return true;
  }
}();

/// The type of argument `Index` when the lanes are T.
template <class O, class T, std::size_t Index>
using ArgumentOf = std::conditional_t<O::typing == Typing::choice && Index == 0, bool, T>;

template <class O, class T, std::size_t... Index>
auto result_of(std::index_sequence<Index...>) -> decltype(O::eval(ArgumentOf<O, T, Index>()...));

template <class O, class T>
using ResultOf = decltype(result_of<O, T>(std::make_index_sequence<O::arity>()));

}  // namespace variate::op
