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
extern const variate::kernels::Products products;

}  // namespace variate::cpu::VARIATE_ISA
