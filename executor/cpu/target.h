#pragma once

#include "variate/executor/cpu/kernels.h"
#include "variate/executor/machine.h"

namespace variate::cpu {

/// A CPUPlace with its defaults settled.
struct Target {
  explicit Target(const CPUPlace& place);

  const Kernels* kernels;
  int threads;
  /// Makes the machines of loops, if those are not to be like the one that holds them.
  BackEnd for_subgraphs;
};

}  // namespace variate::cpu
