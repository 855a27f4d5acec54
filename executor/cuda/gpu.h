#pragma once

#include <functional>
#include <memory>
#include <string>

#include "variate/executor/cuda/libraries.h"
#include "variate/executor/place.h"

namespace variate::cuda {

using Allocation = std::shared_ptr<std::byte>;
/// A handle that is destroyed with its last owner.
using Resource = std::shared_ptr<void>;

/// One GPU, through the primary context, which other libraries in the process share. Any thread may use it.
class Gpu {
 public:
  /// While it lives, this thread's calls to the driver go to the GPU.
  class Current {
   public:
    explicit Current(const Gpu& gpu);
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();
  };

  /// Throws if there is no such GPU.
  static const Gpu& at(CUDAPlace place);

  CUDAPlace place() const { return place_; }
  /// Such as "sm_90".
  const std::string& architecture() const { return architecture_; }

  Allocation allocate(std::int64_t bytes) const;
  /// Host memory that a graph can copy to and from.
  Allocation allocate_pinned(std::int64_t bytes) const;
  /// Either address may be the host's or the GPU's. The copy is complete when it returns.
  void copy(std::byte* to, const std::byte* from, std::int64_t bytes) const;
  /// Takes charge of a handle that was made on this GPU.
  Resource own(Handle handle, std::function<int(Handle)> destroy) const;

 private:
  explicit Gpu(CUDAPlace place);

  CUDAPlace place_;
  Handle context_ = nullptr;
  std::string architecture_;
};

/// These need a current GPU. The first only starts the copy.
void start_copy(std::byte* to, const std::byte* from, std::int64_t bytes, Handle stream = thread_stream);
void wait_for(Handle stream = thread_stream);

}  // namespace variate::cuda
