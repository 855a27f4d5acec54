#pragma once

#include <string>
#include <vector>

namespace variate {

/// Runs on this machine's processors.
struct CPUPlace {
  /// The most threads that a run may use; 0 means one for each core. Results do not depend on it.
  int threads = 0;
  /// One of `instruction_sets()`; empty means the best.
  std::string instruction_set{};
};

/// The SIMD instruction sets that this machine can run, best first: avx512, avx2, sse2 or neon.
std::vector<std::string> instruction_sets();

}  // namespace variate
