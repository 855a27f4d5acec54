#pragma once

#include "variate/executor/cpu/kernels.h"
#include "variate/executor/place.h"

namespace variate::cpu {

/// A CPUPlace with its defaults settled.
struct Target {
  explicit Target(const CPUPlace& place);

  const Kernels* kernels;
  int threads;
};

}  // namespace variate::cpu
