#pragma once

#include "variate/executor/cuda/device_code.h"
#include "variate/executor/cuda/gpu.h"

namespace variate::cuda {

/// Compiled source, loaded on a GPU. Machines with the same source share it. Like what follows, it needs the
/// GPU to be current.
class Module {
 public:
  Module(const Gpu& gpu, const std::string& source);

  void start(const Launch& launch, std::byte* table, std::byte* fault, Handle stream) const;

 private:
  Resource handle_;
};

/// A stream that waits for no other, so that recording on it disturbs none.
Resource make_stream(const Gpu& gpu);

/// A graph, ready to launch, of the work that `start_work` gives to the stream.
Resource record_graph(const Gpu& gpu, Handle stream, const std::function<void()>& start_work);

}  // namespace variate::cuda
