#pragma once
// The `tsan` preset puts this in the place of oneTBB's header. The thread sanitizer cannot see how the
// compiled libtbb starts and awaits its tasks, so it would take each parallel loop for a race. Here it sees
// both, and neighbouring iterations always run on different threads, so no race hides behind a busy machine.

#include <tbb/blocked_range.h>
#include <tbb/partitioner.h>

#include <concepts>
#include <future>
#include <vector>

namespace tbb {

template <std::integral Index, class Body, class... Partitioner>
void parallel_for(Index first, Index end, const Body& body, const Partitioner&... /*partitioner*/) {
  constexpr Index most_threads = 8;
  std::vector<std::future<void>> threads;
  for (Index start = first; start < end && start < first + most_threads; ++start) {
    threads.push_back(std::async(std::launch::async, [&, start] {
      for (Index i = start; i < end; i += most_threads) body(i);
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
}

template <class Index, class Body, class... Partitioner>
void parallel_for(const blocked_range<Index>& range, const Body& body,
                  const Partitioner&... /*partitioner*/) {
  if (range.empty()) return;
  std::vector parts{range};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    while (parts[i].is_divisible()) parts.push_back(blocked_range<Index>(parts[i], split()));
  }
  parallel_for(std::size_t{0}, parts.size(), [&](std::size_t i) { body(parts[i]); });
}

}  // namespace tbb
