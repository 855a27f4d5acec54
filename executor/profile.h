#pragma once

#include <string>
#include <vector>

#include "variate/core/shape.h"

namespace variate {

/// One step of a plan, as it ran.
struct StepProfile {
  /// The dimensions that a fused loop runs over. Empty for a step that runs once, on small values.
  Shape rows;
  std::int64_t block_rows = 1;
  /// The pieces that threads can take; they are fixed by the shape.
  std::int64_t chunks = 1;
  int threads = 1;
  /// What it computes, in order, a line for each op: "%7 = multiply %5 %6 : float32[1000]".
  std::vector<std::string> ops{};
  /// The mean over the timed runs.
  double seconds = 0;
};

/// How a program runs on given feeds.
struct Profile {
  std::string instruction_set;
  std::vector<StepProfile> steps;
  /// The memory that a run needs besides its feeds and outputs.
  std::int64_t workspace_bytes = 0;
};

}  // namespace variate
