#pragma once
// A kernel that computes for long leaves the processor's loads idle, so it prefetches as it goes.

#include "variate/executor/cpu/kernels.h"
#include "variate/executor/cpu/simd/isa.h"

namespace variate::cpu::VARIATE_ISA {

/// Takes windows from the block's list, and asks for their element i in the next block.
template <class T>
class Prefetcher {
 public:
  Prefetcher() = default;
  VARIATE_INLINE Prefetcher(const Instruction& in, Block& block) {
    for (int i = 0; i < 2; ++i) {
      const bool takes = i < in.prefetches && *block.ahead != 0;
      // With nothing to fetch, the result's own place does no harm.
      next_[i] = reinterpret_cast<const T*>(block.slots[takes ? *block.ahead++ : in.out]);
      if (takes) next_[i] += block.rows * *in.width;
    }
  }
  VARIATE_INLINE void operator()(std::int64_t i) const {
    __builtin_prefetch(next_[0] + i);
    __builtin_prefetch(next_[1] + i);
  }

 private:
  const T* next_[2]{};
};

}  // namespace variate::cpu::VARIATE_ISA
