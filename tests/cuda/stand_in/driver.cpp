#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "tests/cuda/stand_in/stand_in.h"
#include "variate/executor/cuda/libraries.h"

using namespace variate::cuda;

namespace stand_in {
namespace {

using Graph = std::vector<std::function<void()>>;
struct Stream {
  Graph pending;
  bool is_recording = false;
};
struct Region {
  char* mapping;
  std::size_t mapped_bytes, bytes;
  bool is_pinned;
};

constexpr int out_of_memory = 2, not_found = 500;
/// Never destroyed, since memory is freed while the process exits.
std::recursive_mutex& mutex = *new std::recursive_mutex;
std::map<const char*, Region>& regions = *new std::map<const char*, Region>;
thread_local int contexts = 0;

Stream& stream_of(Handle handle) {
  thread_local Stream own;
  expect(contexts > 0, "a context must be current");
  return handle == thread_stream ? own : *static_cast<Stream*>(handle);
}

/// Null for the host's ordinary memory.
const Region* region_of(const void* address, std::size_t bytes) {
  const std::lock_guard lock(mutex);
  const auto* start = static_cast<const char*>(address);
  auto found = regions.upper_bound(start);
  if (found == regions.begin() || start >= (--found)->first + found->second.bytes) return nullptr;
  expect(start + bytes <= found->first + found->second.bytes, "a copy must stay within its allocation");
  return &found->second;
}

/// The memory holds NaNs, and ends at a page that cannot be touched.
int allocate(void** address, std::size_t bytes, bool is_pinned) {
  expect(contexts > 0 && bytes > 0, "an allocation needs a context and a size");
  const std::size_t page = getpagesize(), usable = (bytes + page - 1) / page * page;
  if (is_full()) return out_of_memory;
  auto* mapping = static_cast<char*>(
      mmap(nullptr, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (mapping == MAP_FAILED) return out_of_memory;
  std::memset(mapping, 0xff, usable);
  mprotect(mapping + usable, page, PROT_NONE);
  *address = mapping + (usable - bytes) / 16 * 16;
  const std::lock_guard lock(mutex);
  regions[static_cast<char*>(*address)] = {mapping, usable + page, bytes, is_pinned};
  return 0;
}

int release(void* address) {
  const std::lock_guard lock(mutex);
  const auto entry = regions.extract(static_cast<char*>(address));
  expect(contexts > 0 && !entry.empty(), "only an allocation can be freed, and in a context");
  return munmap(entry.mapped().mapping, entry.mapped().mapped_bytes);
}

template <class T, class Value>
int give(T* result, Value value) {
  *result = value;
  return 0;
}

}  // namespace

Counts& counts() {
  static Counts counts;
  return counts;
}

bool& is_full() {
  static bool is_full = false;
  return is_full;
}

void expect(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "CUDA's rule is broken: %s\n", rule);
  std::abort();
}

void enqueue(void* stream, std::function<void()> work) {
  stream_of(stream).pending.push_back(std::move(work));
}

bool is_on_device(const void* address) {
  const Region* region = region_of(address, 0);
  return region != nullptr && !region->is_pinned;
}

extern "C" {

// A definition that differs from the back end's declaration does not compile.
#define DECLARE(member, symbol, ...) int symbol(__VA_ARGS__);
VARIATE_DRIVER_FUNCTIONS(DECLARE)

int cuInit(unsigned) { return 0; }
int cuGetErrorString(int error, const char** text) {
  return give(text, error == out_of_memory ? "out of memory" : "error");
}
int cuDeviceGetCount(int* count) { return give(count, 1); }
int cuDeviceGet(int* device, int ordinal) { return give(device, ordinal); }
int cuDeviceGetAttribute(int* value, int attribute, int) {
  return give(value, attribute == capability_major ? 9 : 0);
}
int cuDevicePrimaryCtxRetain(Handle* context, int) { return give(context, &regions); }
int cuCtxPushCurrent_v2(Handle) { return give(&contexts, contexts + 1); }
int cuCtxPopCurrent_v2(Handle*) { return give(&contexts, contexts - 1); }
int cuDeviceGetDefaultMemPool(Handle* pool, int) { return give(pool, &regions); }
int cuMemPoolSetAttribute(Handle, int, void*) { return 0; }

int cuMemAllocAsync(Handle* address, std::size_t bytes, Handle) { return allocate(address, bytes, false); }
int cuMemFreeAsync(Handle address, Handle) { return release(address); }
int cuMemAllocHost_v2(void** address, std::size_t bytes) { return allocate(address, bytes, true); }
int cuMemFreeHost(void* address) { return release(address); }

int cuMemcpyAsync(void* to, const void* from, std::size_t bytes, Handle stream) {
  const bool is_pageable = region_of(to, bytes) == nullptr || region_of(from, bytes) == nullptr;
  expect(!is_pageable || !stream_of(stream).is_recording, "a graph copies only pinned memory");
  enqueue(stream, [=] {
    std::memcpy(to, from, bytes);
    counts().copied_bytes += static_cast<long>(bytes);
  });
  return 0;
}

int cuStreamCreate(Handle* stream, unsigned) { return give(stream, new Stream); }
int cuStreamDestroy_v2(Handle stream) {
  delete &stream_of(stream);
  return 0;
}
int cuStreamSynchronize(Handle handle) {
  Stream& stream = stream_of(handle);
  expect(!stream.is_recording, "no one may wait for a stream that is recording");
  const std::lock_guard lock(mutex);
  for (const auto& work : std::exchange(stream.pending, {})) work();
  return 0;
}

/// The image is a shared library, after its size.
int cuModuleLoadData(Handle* module, const void* image) {
  static int loaded = 0;
  const std::lock_guard lock(mutex);
  std::streamsize bytes = 0;
  std::memcpy(&bytes, image, sizeof bytes);
  const std::filesystem::path folder = make_folder(), file = folder / (std::to_string(++loaded) + ".so");
  std::ofstream(file, std::ios::binary).write(static_cast<const char*>(image) + sizeof bytes, bytes);
  *module = dlopen(file.c_str(), RTLD_NOW);
  std::filesystem::remove_all(folder);
  return *module == nullptr ? not_found : 0;
}
int cuModuleUnload(Handle module) { return dlclose(module); }
int cuModuleGetFunction(Handle* kernel, Handle module, const char* name) {
  *kernel = dlsym(module, name);
  return *kernel == nullptr ? not_found : 0;
}

int cuLaunchKernel(Handle kernel, unsigned blocks, unsigned parts, unsigned, unsigned threads, unsigned,
                   unsigned, unsigned, Handle stream, void** parameters, void**) {
  void *table = *static_cast<void**>(parameters[0]), *fault = *static_cast<void**>(parameters[1]);
  expect(blocks > 0 && parts > 0 && parts < 65536 && threads <= 1024, "a grid must be within the limits");
  expect(is_on_device(table) && is_on_device(fault), "a kernel takes the GPU's memory");
  const auto function = reinterpret_cast<void (*)(void*, void*)>(kernel);
  enqueue(stream, [=] { run_grid(blocks, parts, threads, [=] { function(table, fault); }); });
  return 0;
}

int cuStreamBeginCapture_v2(Handle handle, int) {
  Stream& stream = stream_of(handle);
  expect(stream.pending.empty() && !std::exchange(stream.is_recording, true),
         "a stream records one graph at a time");
  return 0;
}
int cuStreamEndCapture(Handle handle, Handle* graph) {
  Stream& stream = stream_of(handle);
  expect(std::exchange(stream.is_recording, false), "only a recording can be ended");
  const std::lock_guard lock(mutex);
  ++counts().recordings;
  return give(graph, new Graph(std::exchange(stream.pending, {})));
}
int cuGraphInstantiateWithFlags(Handle* ready, Handle graph, unsigned long long) {
  return give(ready, new Graph(*static_cast<Graph*>(graph)));
}
int cuGraphLaunch(Handle graph, Handle stream) {
  enqueue(stream, [] { ++counts().graph_launches; });
  for (const auto& work : *static_cast<Graph*>(graph)) enqueue(stream, work);
  return 0;
}
int cuGraphDestroy(Handle graph) {
  delete static_cast<Graph*>(graph);
  return 0;
}
int cuGraphExecDestroy(Handle graph) { return cuGraphDestroy(graph); }

}  // extern "C"

}  // namespace stand_in
