#pragma once

#include "variate/executor/cuda/device/protocol.h"
#include "variate/executor/cuda/device_code.h"
#include "variate/executor/cuda/gpu.h"
#include "variate/executor/machine.h"

namespace variate::cuda {

/// What passes between the host and the GPU in a run. All that is small goes in one parcel, which is copied
/// once each way: the table, the small inputs, the fault record and the small outputs, in this order.
class Ports {
 public:
  Ports(const Gpu& gpu, const Plan& plan, const DeviceCode& code);

  void set_input(std::size_t index, const std::byte* data, Memory memory);
  void set_output(std::size_t index, std::byte* data, Memory memory);
  void resize(const Sizes& sizes);

  /// The host's copies.
  std::int64_t* table() { return reinterpret_cast<std::int64_t*>(parcel_.get()); }
  const device::FaultRecord& fault() const;
  /// The GPU's.
  std::byte* device_table() const { return device_parcel_.get(); }
  std::byte* device_fault() const { return device_parcel_.get() + fault_offset_; }

  /// Packs the parcel, starts to copy large inputs, and enters where the GPU finds each input and output.
  void send(std::vector<std::byte*>& addresses);
  void start_parcel_out(Handle stream) const;
  void start_parcel_back(Handle stream) const;
  void start_large_outputs() const;
  /// Once the parcel is back.
  void unpack() const;

  std::int64_t device_bytes() const { return device_bytes_; }

 private:
  struct Port {
    BufferId buffer;
    Expr planned;
    /// The most that the plan allows, and at the present sizes.
    std::int64_t capacity, bytes = 0;
    /// In the parcel, or -1.
    std::int64_t offset = -1;
    std::byte* data = nullptr;
    Memory memory = Memory::host;
    /// For a large tensor in the host's memory.
    Allocation staging{};
  };

  std::byte* device_address(Port& port);

  const Gpu& gpu_;
  std::vector<Port> inputs_, outputs_;
  std::int64_t fault_offset_ = 0, parcel_bytes_ = 0, device_bytes_ = 0;
  Allocation parcel_, device_parcel_;
};

}  // namespace variate::cuda
