#pragma once
// Building error messages. Only source files include this, which keeps fmt out of the public headers.

#include <fmt/format.h>

#include <string_view>
#include <utility>

#include "variate/core/dtype.h"
#include "variate/core/error.h"
#include "variate/core/shape.h"

template <>
struct fmt::formatter<variate::DType> : formatter<std::string_view> {
  auto format(variate::DType dtype, format_context& out) const {
    return formatter<std::string_view>::format(variate::name_of(dtype), out);
  }
};

template <>
struct fmt::formatter<variate::Shape> : formatter<std::string_view> {
  auto format(const variate::Shape& shape, format_context& out) const {
    return formatter<std::string_view>::format(to_string(shape), out);
  }
};

namespace variate {

template <class Thrown = Error, class... Values>
[[noreturn]] void fail(fmt::format_string<Values...> message, Values&&... values) {
  throw Thrown(fmt::format(message, std::forward<Values>(values)...));
}

/// Runs `work`, and puts `place()` in front of the message of any Error that it throws.
template <class Place, class Work>
decltype(auto) at_lazy_place(const Place& place, Work&& work) {
  try {
    return work();
  } catch (Error& error) {
    if (const auto name = place(); !name.empty()) error.reword(fmt::format("{}: {}", name, error.what()));
    throw;
  }
}

/// The same for a place that is spelt out already.
template <class Work>
decltype(auto) at_place(std::string_view place, Work&& work) {
  return at_lazy_place([place] { return place; }, work);
}

}  // namespace variate
