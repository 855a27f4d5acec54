#pragma once

#include "job.h"

namespace variate::cli {

/// The CUDA kernels of a job, after compiling them for sm_90. It needs NVRTC, but no GPU.
std::string explain_kernels(const Job& job);

}  // namespace variate::cli
