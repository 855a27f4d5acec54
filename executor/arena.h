#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "variate/core/storage.h"

namespace variate {

/// Lays out regions in one piece of memory. A region that is given back is reused for another of its size.
class Arena {
 public:
  struct Region {
    std::int64_t offset = -1, bytes = 0;
  };

  /// Each region has `padding` bytes past its end, for kernels that overrun.
  explicit Arena(std::int64_t padding = 0) : padding_(padding) {}

  /// On a cache line.
  Region take(std::int64_t bytes) {
    constexpr std::int64_t beyond_any_memory = std::int64_t{1} << 61;
    const std::int64_t padded = (bytes + padding_ + cache_line - 1) / cache_line * cache_line;
    std::vector<std::int64_t>& offsets = free_[padded];
    if (offsets.empty()) {
      offsets.push_back(size_);
      size_ = std::min(size_ + padded, beyond_any_memory);
    }
    const Region region{offsets.back(), padded};
    offsets.pop_back();
    return region;
  }
  void give_back(const Region& region) { free_[region.bytes].push_back(region.offset); }

  std::int64_t size() const { return size_; }

 private:
  std::int64_t padding_;
  std::map<std::int64_t, std::vector<std::int64_t>> free_;
  std::int64_t size_ = 0;
};

}  // namespace variate
