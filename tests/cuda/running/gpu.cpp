#include "tests/cuda/running/gpu.h"

#include <cstdlib>

#include "tests/executor/random_graph.h"

namespace variate::test {

CUDAPlace gpu() {
  // The user's cache is left alone.
  setenv("VARIATE_CUDA_CACHE", "", 0);
  if (is_testing_a_gpu()) return {};
  for (const char* library : {"VARIATE_CUDA_DRIVER", "VARIATE_NVRTC", "VARIATE_CUBLAS"})
    setenv(library, STAND_IN, 1);
  return {};
}

std::string check_against_cpu(Executor& executor, const Program& program, const Feeds& feeds,
                              const Exprs& fetches) {
  const Generator noise{5, 3};
  std::vector<Tensor> got, want;
  std::string error = error_of([&] { got = executor.run(program, feeds, fetches, noise); });
  REQUIRE(error == error_of([&] { want = Executor(CPUPlace{}).run(program, feeds, fetches, noise); }));
  for (std::size_t fetch = 0; fetch < got.size(); ++fetch) {
    CAPTURE(fetch);
    const DType dtype = want[fetch].dtype();
    CHECK(difference(got[fetch], want[fetch],
                     dtype == DType::float32   ? 2e-5
                     : dtype == DType::float64 ? 1e-11
                                               : 0) == "");
  }
  return error;
}

}  // namespace variate::test
