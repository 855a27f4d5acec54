#include "variate/executor/machine.h"

#include "variate/core/fail.h"
#include "variate/executor/cuda/gpu.h"

namespace variate {

BackEnd back_end(const CUDAPlace& place) {
  fail("there are no kernels for {}", cuda::Gpu::at(place).architecture());
}

}  // namespace variate
