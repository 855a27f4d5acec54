#pragma once
// A library for the tests that stands in for NVIDIA's driver, NVRTC and cuBLAS. It compiles kernels with the
// host's compiler and runs each of their threads as a fiber. It aborts on any use that CUDA forbids.

#include <filesystem>
#include <functional>

namespace stand_in {

/// What has been asked of it so far.
struct Counts {
  long compilations = 0, recordings = 0, graph_launches = 0, products = 0, cublas_handles = 0,
       copied_bytes = 0;
};
Counts& counts();

/// While it is set, the GPU has no memory left.
bool& is_full();

void expect(bool holds, const char* rule);
/// A new, empty folder among the temporary files.
std::filesystem::path make_folder();

/// Adds work to a stream, or to the graph that it is recording. The work runs when someone waits for it.
void enqueue(void* stream, std::function<void()> work);
bool is_on_device(const void* address);

void run_grid(unsigned blocks, unsigned parts, unsigned threads, const std::function<void()>& kernel);

}  // namespace stand_in
