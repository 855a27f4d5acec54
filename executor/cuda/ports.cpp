#include "variate/executor/cuda/ports.h"

#include <new>

namespace variate::cuda {
namespace {

/// Up to this size, a copy of its own would take a tensor longer than its bytes do.
constexpr std::int64_t small_bytes = 4096, alignment = 16;

/// Whether a kernel reads each value. A feed may only lend its shape.
std::vector<bool> values_read(const Plan& plan) {
  std::vector<bool> is_read(plan.values.size());
  for (const Value& value : plan.values) {
    for (const ValueId operand : value.operands) is_read[operand] = true;
  }
  for (const ValueId output : plan.outputs) is_read[output] = true;
  return is_read;
}

}  // namespace

Ports::Ports(const Gpu& gpu, const Plan& plan, const DeviceCode& code) : gpu_(gpu) {
  const auto reserve = [&](std::int64_t bytes) {
    return std::exchange(parcel_bytes_, parcel_bytes_ + (bytes + alignment - 1) / alignment * alignment);
  };
  const auto make_port = [&](BufferId buffer, ValueId id, bool is_used) {
    const Expr& planned = plan.values[id].node;
    Port port{buffer, planned, is_used ? plan.sizes.bound(planned.shape()) * size_of(planned.dtype()) : 0};
    if (port.capacity <= small_bytes) port.offset = reserve(port.capacity);
    return port;
  };
  reserve(std::ssize(code.arguments) * std::int64_t{sizeof(std::int64_t)});
  const std::vector<bool> is_read = values_read(plan);
  for (const ValueId id : plan.inputs) inputs_.push_back(make_port(id, id, is_read[id]));
  fault_offset_ = reserve(sizeof(device::FaultRecord));
  for (std::size_t i = 0; i < plan.outputs.size(); ++i)
    outputs_.push_back(make_port(code.outputs[i], plan.outputs[i], true));
  parcel_ = gpu.allocate_pinned(parcel_bytes_);
  device_parcel_ = gpu.allocate(parcel_bytes_);
  device_bytes_ = parcel_bytes_;
}

void Ports::set_input(std::size_t index, const std::byte* data, Memory memory) {
  inputs_[index].data = const_cast<std::byte*>(data);
  inputs_[index].memory = memory;
}

void Ports::set_output(std::size_t index, std::byte* data, Memory memory) {
  outputs_[index].data = data;
  outputs_[index].memory = memory;
}

void Ports::resize(const Sizes& sizes) {
  for (std::vector<Port>* ports : {&inputs_, &outputs_}) {
    for (Port& port : *ports)
      port.bytes =
          std::min(port.capacity, sizes(port.planned.shape()).size() * size_of(port.planned.dtype()));
  }
}

const device::FaultRecord& Ports::fault() const {
  return *reinterpret_cast<const device::FaultRecord*>(parcel_.get() + fault_offset_);
}

std::byte* Ports::device_address(Port& port) {
  if (port.memory == Memory::device) return port.data;
  if (port.offset >= 0) return device_parcel_.get() + port.offset;
  if (!port.staging) {
    port.staging = gpu_.allocate(port.capacity);
    device_bytes_ += port.capacity;
  }
  return port.staging.get();
}

void Ports::send(std::vector<std::byte*>& addresses) {
  for (Port& port : outputs_) addresses[port.buffer] = device_address(port);
  for (Port& port : inputs_) {
    addresses[port.buffer] = device_address(port);
    if (port.memory == Memory::device) continue;
    if (port.offset >= 0) {
      std::copy_n(port.data, port.bytes, parcel_.get() + port.offset);
    } else {
      start_copy(port.staging.get(), port.data, port.bytes);
    }
  }
  new (parcel_.get() + fault_offset_) device::FaultRecord;
}

void Ports::start_parcel_out(Handle stream) const {
  start_copy(device_parcel_.get(), parcel_.get(), fault_offset_ + std::int64_t{sizeof(device::FaultRecord)},
             stream);
}

void Ports::start_parcel_back(Handle stream) const {
  start_copy(parcel_.get() + fault_offset_, device_fault(), parcel_bytes_ - fault_offset_, stream);
}

void Ports::start_large_outputs() const {
  for (const Port& port : outputs_) {
    if (port.memory == Memory::host && port.offset < 0) start_copy(port.data, port.staging.get(), port.bytes);
  }
}

void Ports::unpack() const {
  for (const Port& port : outputs_) {
    if (port.memory == Memory::host && port.offset >= 0)
      std::copy_n(parcel_.get() + port.offset, port.bytes, port.data);
  }
}

}  // namespace variate::cuda
