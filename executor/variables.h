#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

#include "variate/core/program.h"
#include "variate/executor/machine.h"
#include "variate/executor/scope.h"

namespace variate {

/// A parameter's value. It lies where it was last used, in the host's memory or on a GPU.
class Resident {
 public:
  Resident(Tensor value) : tensor_(std::move(value)) {}
  Resident(const DeviceTensor& value)
      : tensor_(value.alias()), on_device_(std::make_shared<DeviceTensor>(value)) {}

  DType dtype() const { return tensor_.dtype(); }
  const Shape& shape() const { return tensor_.shape(); }
  /// A copy in the host's memory.
  Tensor clone() const { return on_device_ ? on_device_->to_host() : tensor_.clone(); }

  std::optional<CUDAPlace> gpu() const {
    return on_device_ ? std::optional(on_device_->place()) : std::nullopt;
  }
  Memory memory() const { return on_device_ ? Memory::device : Memory::host; }
  std::byte* address() const { return const_cast<std::byte*>(tensor_.bytes()); }
  bool is_sole_owner() const { return on_device_ ? on_device_.use_count() == 1 : tensor_.is_sole_owner(); }

 private:
  /// On a GPU, its alias.
  Tensor tensor_;
  std::shared_ptr<const DeviceTensor> on_device_;
};

/// A value in a Scope is never written to. An update takes its place, and runs under way keep the old one.
struct Scope::State {
  /// No entry is ever removed, so pointers to them last.
  std::map<std::string, std::optional<Resident>, std::less<>> values;
  /// Changes with any value.
  std::atomic<std::uint64_t> version = 0;
  /// Guards `values`.
  std::mutex access;
  /// Held for the whole of a run that updates, so that no update is lost.
  std::mutex updating;
};

/// Connects a machine to the parameters that it reads from the current Scope, and to those that it updates.
class Variables {
 public:
  Variables() = default;
  /// The machine's last inputs are `parameters`, and its last outputs the program's updates.
  Variables(const Program& program, const Exprs& parameters, std::size_t input_count, const Machine& machine);

  bool serve_current_scope() const { return !scope_ || *scope_ == global_scope(); }

  /// Points the machine at the present values, and at spare buffers for the updates. False if one is amiss.
  bool attach(Machine& machine);
  /// Runs the machine, and swaps the updates in if it succeeds. It allocates only to replace a spare buffer
  /// that another run still reads.
  Status run(Machine& machine, const RunKey& key);
  /// What `attach` found amiss.
  std::string describe_fault() const;

 private:
  struct Variable {
    Expr parameter;
    /// Among the machine's inputs or outputs.
    std::size_t index;
    std::optional<Resident>* entry;
    /// The value as it was last read, or the spare buffer.
    std::optional<Resident> held{};

    bool holds_its_type() const {
      return held && held->dtype() == parameter.dtype() && held->shape() == parameter.shape();
    }
  };

  std::optional<Scope> scope_;
  std::vector<Variable> reads_, writes_;
  std::optional<std::uint64_t> version_read_;
};

}  // namespace variate
