#pragma once
// Shares a loop's chunks among threads. Each thread works through a range of its own and then helps another.
// Threads that took turns along one range would fetch each other's memory, which can halve their speed.

#include <atomic>
#include <cstdint>
#include <vector>

#include "variate/core/storage.h"

namespace variate::cpu {

class ChunkRanges {
 public:
  struct alignas(std::int64_t) Range {
    std::int32_t first, end;
  };

  explicit ChunkRanges(std::size_t threads) : waiting_(threads) {}

  void deal(std::int64_t chunks) {
    const auto bound = [&](std::size_t thread) {
      return static_cast<std::int32_t>(chunks * thread / waiting_.size());
    };
    for (std::size_t thread = 0; thread < waiting_.size(); ++thread)
      waiting_[thread].range.store({bound(thread), bound(thread + 1)}, std::memory_order_relaxed);
  }

  /// The chunks that this thread is to run next; none if all are taken.
  Range take(std::size_t thread) {
    while (true) {
      const Range own = take_half(thread, true);
      if (own.first < own.end || !steal(thread)) return own;
    }
  }

 private:
  struct alignas(cache_line) Waiting {
    std::atomic<Range> range;
  };

  Range take_half(std::size_t thread, bool from_front) {
    std::atomic<Range>& range = waiting_[thread].range;
    for (Range was = range; was.first < was.end;) {
      const std::int32_t middle = (was.first + was.end + (from_front ? 1 : 0)) / 2;
      const Range front{was.first, middle}, back{middle, was.end};
      if (range.compare_exchange_weak(was, from_front ? back : front)) return from_front ? front : back;
    }
    return {};
  }

  bool steal(std::size_t thief) {
    for (std::size_t step = 1; step < waiting_.size(); ++step) {
      const Range taken = take_half((thief + step) % waiting_.size(), false);
      if (taken.first == taken.end) continue;
      waiting_[thief].range = taken;
      return true;
    }
    return false;
  }

  std::vector<Waiting> waiting_;
};

}  // namespace variate::cpu
