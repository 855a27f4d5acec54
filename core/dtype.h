#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

namespace variate {

enum class DType : std::uint8_t { float32, float64, int32, int64, boolean };

/// The C++ types that a tensor can hold.
template <class T>
concept Element = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, std::int32_t> ||
    std::same_as<T, std::int64_t> || std::same_as<T, bool>;

template <Element T>
inline constexpr DType dtype_of = std::same_as<T, float>          ? DType::float32
                                  : std::same_as<T, double>       ? DType::float64
                                  : std::same_as<T, std::int32_t> ? DType::int32
                                  : std::same_as<T, std::int64_t> ? DType::int64
                                                                  : DType::boolean;

/// Calls `f` with a zero of the C++ type that `dtype` stands for.
template <class F>
constexpr decltype(auto) with_type(DType dtype, F&& f) {
  switch (dtype) {
    case DType::float32: return f(float{});
    case DType::float64: return f(double{});
    case DType::int32: return f(std::int32_t{});
    case DType::int64: return f(std::int64_t{});
    default: return f(bool{});
  }
}

constexpr bool is_float(DType dtype) { return dtype == DType::float32 || dtype == DType::float64; }
constexpr bool is_integer(DType dtype) { return dtype == DType::int32 || dtype == DType::int64; }
constexpr std::int64_t size_of(DType dtype) {
  return with_type(dtype, [](auto zero) { return std::int64_t{sizeof zero}; });
}

std::string_view name_of(DType dtype);
DType dtype_named(std::string_view name);

}  // namespace variate
