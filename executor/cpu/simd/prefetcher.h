#pragma once
// A kernel that computes for long leaves the processor's loads idle, so it prefetches as it goes.

#include "variate/executor/cpu/kernels.h"
#include "variate/executor/cpu/simd/isa.h"

namespace variate::cpu::VARIATE_ISA {

/// Asks for element i of the next block, in the windows that an instruction looks ahead in.
template <class T>
class Prefetcher {
 public:
  VARIATE_INLINE Prefetcher(const Instruction& in, const Block& block) {
    for (int i = 0; i < 2; ++i) {
      // With nothing to fetch, the result's own place does no harm.
      next_[i] = reinterpret_cast<const T*>(block.slots[in.ahead[i] != 0 ? in.ahead[i] : in.out]);
      if (in.ahead[i] != 0) next_[i] += block.rows * in.width;
    }
  }
  VARIATE_INLINE void operator()(std::int64_t i) const {
    __builtin_prefetch(next_[0] + i);
    __builtin_prefetch(next_[1] + i);
  }

 private:
  const T* next_[2];
};

}  // namespace variate::cpu::VARIATE_ISA
