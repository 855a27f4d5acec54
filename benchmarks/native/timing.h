#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace benchmarks {

template <class Work>
double seconds_taken(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The seconds of one call. Short calls are timed in groups, so that reading the clock does not count.
template <class Work>
double median_seconds(double seconds, Work&& work) {
  int calls = 1;
  const auto group = [&] {
    for (int i = 0; i < calls; ++i) work();
  };
  work();
  while (seconds_taken(group) < 1e-4) calls *= 2;
  std::vector<double> laps;
  for (double total = 0; laps.size() < 3 || total < seconds;)
    total += laps.emplace_back(seconds_taken(group));
  std::sort(laps.begin(), laps.end());
  return laps[laps.size() / 2] / calls;
}

/// Makes the compiler assume that this memory is read and written.
inline void keep(const void* memory) { asm volatile("" : : "r"(memory) : "memory"); }

}  // namespace benchmarks
