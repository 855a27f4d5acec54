#pragma once
// The parts of NVIDIA's libraries that the back end calls. They are declared here and loaded at run time, so
// building needs no toolkit. A test compares them with the toolkit's headers.

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace variate::cuda {

/// Any of the libraries' opaque pointers, and any address that they take.
using Handle = void*;

// Each entry is F(member, symbol, parameters...). Every function returns a status, which is 0 on success.
// clang-format off
#define VARIATE_DRIVER_FUNCTIONS(F) \
  F(init, cuInit, unsigned) \
  F(error_text, cuGetErrorString, int, const char**) \
  F(device_count, cuDeviceGetCount, int*) \
  F(get_device, cuDeviceGet, int*, int) \
  F(device_attribute, cuDeviceGetAttribute, int*, int, int) \
  F(retain_context, cuDevicePrimaryCtxRetain, Handle*, int) \
  F(push_context, cuCtxPushCurrent_v2, Handle) \
  F(pop_context, cuCtxPopCurrent_v2, Handle*) \
  F(default_pool, cuDeviceGetDefaultMemPool, Handle*, int) \
  F(set_pool_attribute, cuMemPoolSetAttribute, Handle, int, void*) \
  F(allocate, cuMemAllocAsync, Handle*, std::size_t, Handle) \
  F(release, cuMemFreeAsync, Handle, Handle) \
  F(allocate_pinned, cuMemAllocHost_v2, void**, std::size_t) \
  F(release_pinned, cuMemFreeHost, void*) \
  F(copy, cuMemcpyAsync, void*, const void*, std::size_t, Handle) \
  F(create_stream, cuStreamCreate, Handle*, unsigned) \
  F(destroy_stream, cuStreamDestroy_v2, Handle) \
  F(synchronize, cuStreamSynchronize, Handle) \
  F(load_module, cuModuleLoadData, Handle*, const void*) \
  F(unload_module, cuModuleUnload, Handle) \
  F(get_kernel, cuModuleGetFunction, Handle*, Handle, const char*) \
  F(launch, cuLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**, void**) \
  F(begin_capture, cuStreamBeginCapture_v2, Handle, int) \
  F(end_capture, cuStreamEndCapture, Handle, Handle*) \
  F(destroy_capture, cuGraphDestroy, Handle) \
  F(instantiate, cuGraphInstantiateWithFlags, Handle*, Handle, unsigned long long) \
  F(launch_graph, cuGraphLaunch, Handle, Handle) \
  F(destroy_graph, cuGraphExecDestroy, Handle)

#define VARIATE_NVRTC_FUNCTIONS(F) \
  F(version, nvrtcVersion, int*, int*) \
  F(create, nvrtcCreateProgram, Handle*, const char*, const char*, int, const char* const*, const char* const*) \
  F(destroy, nvrtcDestroyProgram, Handle*) \
  F(compile, nvrtcCompileProgram, Handle, int, const char* const*) \
  F(log_size, nvrtcGetProgramLogSize, Handle, std::size_t*) \
  F(log, nvrtcGetProgramLog, Handle, char*) \
  F(binary_size, nvrtcGetCUBINSize, Handle, std::size_t*) \
  F(binary, nvrtcGetCUBIN, Handle, char*)

#define VARIATE_GEMM_PARAMETERS(T) \
  Handle, int, int, std::int64_t, std::int64_t, std::int64_t, const T*, const T*, std::int64_t, long long, \
  const T*, std::int64_t, long long, const T*, std::add_pointer_t<T>, std::int64_t, long long, std::int64_t
#define VARIATE_CUBLAS_FUNCTIONS(F) \
  F(create, cublasCreate_v2, Handle*) \
  F(set_stream, cublasSetStream_v2, Handle, Handle) \
  F(set_workspace, cublasSetWorkspace_v2, Handle, void*, std::size_t) \
  F(multiply_float32, cublasSgemmStridedBatched_64, VARIATE_GEMM_PARAMETERS(float)) \
  F(multiply_float64, cublasDgemmStridedBatched_64, VARIATE_GEMM_PARAMETERS(double))
// clang-format on

#define VARIATE_DECLARE(member, symbol, ...) int (*member)(__VA_ARGS__);
struct Driver {
  VARIATE_DRIVER_FUNCTIONS(VARIATE_DECLARE)
};
struct Nvrtc {
  VARIATE_NVRTC_FUNCTIONS(VARIATE_DECLARE)
};
struct Cublas {
  VARIATE_CUBLAS_FUNCTIONS(VARIATE_DECLARE)
};
#undef VARIATE_DECLARE

// Values of the libraries' enumerations.
inline constexpr int capability_major = 75, capability_minor = 76, pool_release_threshold = 4;
inline constexpr int non_blocking_stream = 1, relaxed_capture = 2, as_stored = 0, transposed = 1;

/// The process's default stream, and the calling thread's. Each waits for what the other was given before.
inline const Handle legacy_stream = reinterpret_cast<Handle>(1), thread_stream = reinterpret_cast<Handle>(2);

/// Each loads its library on the first call, and throws if it cannot.
const Driver& driver();
const Nvrtc& nvrtc();
const Cublas& cublas();

/// Throws unless a call to the driver succeeded. `task` completes "CUDA failed to ...".
void check(int status, const char* task);

}  // namespace variate::cuda
