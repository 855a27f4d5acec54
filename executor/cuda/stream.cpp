#include "variate/executor/cuda/stream.h"

#include <map>
#include <mutex>

#include "variate/executor/cuda/compiler.h"
#include "variate/executor/cuda/device/protocol.h"

namespace variate::cuda {

Module::Module(const Gpu& gpu, const std::string& source) {
  static std::mutex mutex;
  static std::map<std::pair<int, std::string>, std::weak_ptr<void>> loaded;
  const std::pair key(gpu.place().device, source);
  std::unique_lock lock(mutex);
  std::erase_if(loaded, [](const auto& entry) { return entry.second.expired(); });
  handle_ = loaded[key].lock();
  if (handle_) return;
  lock.unlock();
  Handle module = nullptr;
  check(driver().load_module(&module, compile(source, gpu.architecture()).data()), "load the kernels");
  handle_ = gpu.own(module, driver().unload_module);
  lock.lock();
  loaded[key] = handle_;
}

void Module::start(const Launch& launch, std::byte* table, std::byte* fault, Handle stream) const {
  Handle kernel = nullptr;
  check(driver().get_kernel(&kernel, handle_.get(), launch.kernel.c_str()), "find a kernel");
  void* parameters[] = {&table, &fault};
  check(driver().launch(kernel, launch.blocks, launch.parts, 1, device::block_threads, 1, 1, 0, stream,
                        parameters, nullptr),
        "launch a kernel");
}

Resource make_stream(const Gpu& gpu) {
  Handle stream = nullptr;
  check(driver().create_stream(&stream, non_blocking_stream), "create a stream");
  return gpu.own(stream, driver().destroy_stream);
}

Resource record_graph(const Gpu& gpu, Handle stream, const std::function<void()>& start_work) {
  Handle capture = nullptr, graph = nullptr;
  check(driver().begin_capture(stream, relaxed_capture), "start recording a graph");
  try {
    start_work();
  } catch (...) {
    if (driver().end_capture(stream, &capture) == 0) driver().destroy_capture(capture);
    throw;
  }
  check(driver().end_capture(stream, &capture), "record a graph");
  const int status = driver().instantiate(&graph, capture, 0);
  driver().destroy_capture(capture);
  check(status, "build a graph");
  return gpu.own(graph, driver().destroy_graph);
}

}  // namespace variate::cuda
