#pragma once
// What the host and the kernels agree on.

namespace variate::device {

inline constexpr int block_threads = 256, warp_threads = 32;

/// The first fault of a run.
struct FaultRecord {
  static constexpr int position_bits = 44;
  static constexpr unsigned long long none = ~0ULL;

  /// The number of the member that faulted, above the position at which it did. The least wins.
  unsigned long long key = none;
  /// The offending number.
  double number = 0;
  unsigned lock = 0;
};

/// A sum in fixed point; see scatter.h.
struct FixedSum {
  long digits[3];
};

}  // namespace variate::device
