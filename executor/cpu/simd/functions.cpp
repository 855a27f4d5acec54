#include "variate/executor/cpu/simd/entry_points.h"
#include "variate/executor/cpu/simd/lanes.h"
#include "variate/ops/lanewise.h"

namespace variate::cpu::VARIATE_ISA {

Instruction::Kernel function_kernel(const char* op, DType lane, unsigned uniform) {
  return find_kernel<Mapping>(op::Functions{}, op, lane, uniform);
}

}  // namespace variate::cpu::VARIATE_ISA
