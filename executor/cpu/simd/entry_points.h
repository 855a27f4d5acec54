#pragma once
// The parts of one instruction set's `Kernels`, each from a source file of its own so that they build in
// parallel.

#include "variate/executor/cpu/kernels.h"

namespace variate::cpu::VARIATE_ISA {

Instruction::Kernel function_kernel(const char* op, DType lane, unsigned uniform);
Instruction::Kernel survey_kernel(const char* op, DType lane, unsigned uniform);
Instruction::Kernel chain_kernel(const Chain& chain, DType lane);
DrawKernel draw_kernel(const char* op, DType dtype);
TileKernel read_kernel(DType dtype);
ReductionKernels reduction_kernels(Combine combine, DType dtype, bool wide);
void run_scan(const variate::kernels::Scan& scan, const std::byte* in, std::byte* out);
extern const variate::kernels::Products products;

}  // namespace variate::cpu::VARIATE_ISA
