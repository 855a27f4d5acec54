#include "variate/executor/cpu/target.h"

#include <fmt/ranges.h>
#include <tbb/task_arena.h>

#include "variate/core/fail.h"

namespace variate {
namespace cpu {
namespace {

/// Best first.
std::vector<const Kernels*> supported_kernels() {
  std::vector<const Kernels*> supported;
#ifdef __x86_64__
  __builtin_cpu_init();
#endif
#ifdef VARIATE_HAS_AVX512
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512cd")) {
    supported.push_back(&avx512::kernels);
  }
#endif
#ifdef VARIATE_HAS_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) supported.push_back(&avx2::kernels);
#endif
#ifdef VARIATE_HAS_SSE2
  supported.push_back(&sse2::kernels);
#endif
#ifdef VARIATE_HAS_NEON
  supported.push_back(&neon::kernels);
#endif
  if (supported.empty()) fail("this machine can run none of the instruction sets that Variate was built for");
  return supported;
}

const Kernels* kernels_named(const std::string& name) {
  for (const Kernels* kernels : supported_kernels()) {
    if (name.empty() || name == kernels->name) return kernels;
  }
  fail("this machine cannot run the instruction set '{}'; it has {}", name,
       fmt::join(instruction_sets(), ", "));
}

}  // namespace

Target::Target(const CPUPlace& place)
    : kernels(kernels_named(place.instruction_set)),
      threads(place.threads != 0 ? place.threads : tbb::this_task_arena::max_concurrency()) {
  if (threads < 0) fail("threads is {}, expected 0 or more", threads);
}

}  // namespace cpu

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const cpu::Kernels* kernels : cpu::supported_kernels()) names.emplace_back(kernels->name);
  return names;
}

}  // namespace variate
