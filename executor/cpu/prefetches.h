#pragma once
// Memory would idle while a block goes through the kernels, so the next block is asked for meanwhile.

#include "variate/executor/cpu/loop_code.h"

namespace variate::cpu {

/// An instruction that can prefetch as it goes.
struct SlowKernel {
  Instruction* instruction;
  std::int64_t row_bytes;
};

/// Spreads prefetches over the turns of a loop, for the windows that are too large to be in cache already.
void add_prefetches(LoopCode& code, const Step& step, const Plan& plan, std::span<const SlowKernel> slow);

}  // namespace variate::cpu
