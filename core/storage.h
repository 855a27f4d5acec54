#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace variate {

inline constexpr std::int64_t cache_line = 64;

/// Uninitialised memory that is freed with its last owner. Throws an Error if it cannot be had.
std::shared_ptr<std::byte[]> allocate(std::int64_t bytes);

}  // namespace variate
