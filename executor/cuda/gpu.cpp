#include "variate/executor/cuda/gpu.h"

#include <map>
#include <mutex>

#include "variate/core/fail.h"

namespace variate {
namespace cuda {
namespace {

int count_devices() {
  check(driver().init(0), "start");
  int count = 0;
  check(driver().device_count(&count), "count the GPUs");
  return count;
}

}  // namespace

Gpu::Current::Current(const Gpu& gpu) { check(driver().push_context(gpu.context_), "select the GPU"); }

Gpu::Current::~Current() {
  Handle popped = nullptr;
  driver().pop_context(&popped);
}

const Gpu& Gpu::at(CUDAPlace place) {
  static std::mutex mutex;
  // Never destroyed: the process's Scope gives its memory back after other statics are gone.
  static auto& gpus = *new std::map<int, Gpu>;
  const std::lock_guard lock(mutex);
  if (!gpus.contains(place.device)) gpus.emplace(place.device, Gpu(place));
  return gpus.at(place.device);
}

Gpu::Gpu(CUDAPlace place) : place_(place) {
  const int count = at_place("there is no GPU to run on", count_devices);
  if (place.device < 0 || place.device >= count)
    fail("there is no GPU {}; this machine has {}", place.device, count);
  int device = 0, major = 0, minor = 0;
  check(driver().get_device(&device, place.device), "open the GPU");
  check(driver().device_attribute(&major, capability_major, device), "identify the GPU");
  check(driver().device_attribute(&minor, capability_minor, device), "identify the GPU");
  if (major < 7)
    fail("GPU {} has compute capability {}.{}, expected 7.0 or more", place.device, major, minor);
  architecture_ = fmt::format("sm_{}{}", major, minor);
  check(driver().retain_context(&context_, device), "open the GPU");

  // By default the pool hands freed memory back at each wait, and a loop of runs would map it anew.
  Handle pool = nullptr;
  std::uint64_t kept_bytes = std::uint64_t{1} << 30;
  check(driver().default_pool(&pool, device), "find the GPU's memory pool");
  check(driver().set_pool_attribute(pool, pool_release_threshold, &kept_bytes), "size the memory pool");
}

Allocation Gpu::allocate(std::int64_t bytes) const {
  const Current current(*this);
  Handle address = nullptr;
  check(driver().allocate(&address, std::max<std::int64_t>(bytes, 1), thread_stream),
        fmt::format("allocate {} bytes", bytes).c_str());
  // On the default stream, the release follows whatever another library was still doing with the memory.
  const Resource memory = own(address, [](Handle held) { return driver().release(held, legacy_stream); });
  wait_for();
  return std::static_pointer_cast<std::byte>(memory);
}

Allocation Gpu::allocate_pinned(std::int64_t bytes) const {
  const Current current(*this);
  void* address = nullptr;
  check(driver().allocate_pinned(&address, bytes), "allocate pinned memory");
  return std::static_pointer_cast<std::byte>(own(address, driver().release_pinned));
}

void Gpu::copy(std::byte* to, const std::byte* from, std::int64_t bytes) const {
  const Current current(*this);
  start_copy(to, from, bytes);
  wait_for();
}

Resource Gpu::own(Handle handle, std::function<int(Handle)> destroy) const {
  // Failures are ignored: they mean that the context is gone, and the handle with it.
  return {handle, [context = context_, destroy = std::move(destroy)](Handle held) {
            if (driver().push_context(context) != 0) return;
            destroy(held);
            Handle popped = nullptr;
            driver().pop_context(&popped);
          }};
}

void start_copy(std::byte* to, const std::byte* from, std::int64_t bytes, Handle stream) {
  if (bytes > 0) check(driver().copy(to, from, bytes, stream), "copy memory");
}

void wait_for(Handle stream) { check(driver().synchronize(stream), "finish its work"); }

}  // namespace cuda

int cuda_device_count() {
  try {
    return cuda::count_devices();
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace variate
