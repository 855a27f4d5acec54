// Compares what executor/cuda/libraries.h declares with the toolkit's headers, where there are any.

#include <doctest/doctest.h>

#if __has_include(<cublas_v2.h>) && __has_include(<cuda.h>) && __has_include(<nvrtc.h>)
#include <cublas_v2.h>
#include <cuda.h>
#include <nvrtc.h>

#include <string>
#include <type_traits>

#include "variate/executor/cuda/libraries.h"

namespace variate::cuda {
namespace {

/// Whether our type is passed as theirs is. `void*` stands for any handle or address, and int for an enum.
template <class Ours, class Theirs>
constexpr bool stands_for() {
  if constexpr (std::is_same_v<Ours, void*> || std::is_same_v<Ours, const void*>) {
    return std::is_pointer_v<Theirs> || std::is_same_v<Theirs, CUdeviceptr>;
  } else if constexpr (std::is_same_v<Ours, void**>) {
    return std::is_pointer_v<Theirs> && stands_for<void*, std::remove_pointer_t<Theirs>>();
  } else if constexpr (std::is_enum_v<Theirs>) {
    return std::is_same_v<Ours, int> && sizeof(Theirs) == sizeof(int);
  } else {
    return std::is_same_v<Ours, Theirs>;
  }
}

template <class... Ours, class Status, class... Theirs>
constexpr bool matches(int (* /*ours*/)(Ours...), Status (* /*theirs*/)(Theirs...)) {
  return stands_for<int, Status>() && (stands_for<Ours, Theirs>() && ...);
}

#define TEXT_OF(name) #name
// A header renames a function by a macro when a newer version replaces it.
#define COMPARE(member, symbol, ...)                                                                 \
  CHECK_MESSAGE(matches(static_cast<int (*)(__VA_ARGS__)>(nullptr), decltype (&symbol)()), #symbol); \
  CHECK(std::string(TEXT_OF(symbol)) == #symbol);

TEST_CASE("the declarations of NVIDIA's libraries match their headers") {
  VARIATE_DRIVER_FUNCTIONS(COMPARE)
  VARIATE_NVRTC_FUNCTIONS(COMPARE)
  VARIATE_CUBLAS_FUNCTIONS(COMPARE)
  CHECK(capability_major == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  CHECK(capability_minor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  CHECK(pool_release_threshold == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);
  CHECK(non_blocking_stream == CU_STREAM_NON_BLOCKING);
  CHECK(relaxed_capture == CU_STREAM_CAPTURE_MODE_RELAXED);
  CHECK(as_stored == CUBLAS_OP_N);
  CHECK(transposed == CUBLAS_OP_T);
  CHECK(legacy_stream == static_cast<Handle>(CU_STREAM_LEGACY));
  CHECK(thread_stream == static_cast<Handle>(CU_STREAM_PER_THREAD));
}

}  // namespace
}  // namespace variate::cuda
#else
TEST_CASE("the declarations of NVIDIA's libraries match their headers" * doctest::skip()) {}
#endif
