#pragma once

#include <string>
#include <variant>
#include <vector>

namespace variate {

/// Runs on this machine's processors.
struct CPUPlace {
  /// The most threads that a run may use; 0 means one for each core. Results do not depend on it.
  int threads = 0;
  /// One of `instruction_sets()`; empty means the best.
  std::string instruction_set{};
};

/// Runs on an NVIDIA GPU. Using one that is not there is an error.
struct CUDAPlace {
  /// Counted from 0, among those that the process can see.
  int device = 0;

  bool operator==(const CUDAPlace&) const = default;
};

/// Where programs run.
struct Place : std::variant<CPUPlace, CUDAPlace> {
  using variant::variant;
  /// The default place.
  Place();
};

/// Moves dynamic mode, and the Executors that are made with no place, from the CPU. Call it before other
/// threads use Variate.
void set_default_place(const Place& place);

/// The SIMD instruction sets that this machine can run, best first: avx512, avx2, sse2 or neon.
std::vector<std::string> instruction_sets();

/// How many GPUs there are to run on; 0 where there is no driver.
int cuda_device_count();

}  // namespace variate
