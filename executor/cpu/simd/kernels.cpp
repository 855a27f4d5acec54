#include "variate/executor/cpu/simd/entry_points.h"
#include "variate/executor/cpu/simd/lanes.h"
#include "variate/ops/lanewise.h"

#define VARIATE_TEXT(name) #name
#define VARIATE_NAME_OF(macro) VARIATE_TEXT(macro)

namespace variate::cpu::VARIATE_ISA {
namespace {

Instruction::Kernel elementwise_kernel(const char* op, DType lane, unsigned uniform) {
  const Instruction::Kernel basic = find_kernel<Mapping>(op::Basic{}, op, lane, uniform);
  return basic != nullptr ? basic : function_kernel(op, lane, uniform);
}

}  // namespace

constinit const Kernels kernels{VARIATE_NAME_OF(VARIATE_ISA),
                                register_bytes,
                                elementwise_kernel,
                                survey_kernel,
                                chain_kernel,
                                draw_kernel,
                                read_kernel,
                                reduction_kernels,
                                &products,
                                run_scan};

}  // namespace variate::cpu::VARIATE_ISA
