#pragma once
// What an Executor asks of a back end.

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "variate/executor/function.h"
#include "variate/executor/place.h"
#include "variate/executor/plan.h"
#include "variate/executor/profile.h"
#include "variate/ops/draw_op.h"

namespace variate {

/// Whose memory an address is in: the host's, or that of the machine's GPU.
enum class Memory { host, device };

/// A plan with its kernels and its workspace. One caller at a time may use it.
class Machine {
 public:
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  virtual ~Machine() = default;

  /// Sets `sizes` for inputs of these shapes. False if they need another Machine.
  bool fit(std::span<const Shape> input_shapes, Sizes& sizes) const {
    return plan_.sizes.fit(input_shapes, sizes);
  }
  virtual void resize(const Sizes& sizes) = 0;

  /// At the present sizes.
  const std::vector<Type>& output_types() const { return output_types_; }
  std::int64_t workspace_bytes() const { return workspace_bytes_; }
  /// Nothing for a machine that takes only the host's memory.
  const std::optional<CUDAPlace>& gpu() const { return gpu_; }

  /// These say where the following runs find their inputs and put their outputs.
  virtual void set_input(std::size_t index, const std::byte* data, Memory memory = Memory::host) = 0;
  virtual void set_output(std::size_t index, std::byte* data, Memory memory = Memory::host) = 0;

  /// The outputs are complete when it returns. It throws only if a device fails.
  virtual Status run(const RunKey& key) = 0;
  /// After a run that failed.
  virtual std::string describe_fault() const = 0;
  /// Runs for about this long, timing each step. Throws if a run fails.
  virtual Profile profile(const RunKey& key, double seconds) = 0;

 protected:
  explicit Machine(Plan plan, std::optional<CUDAPlace> gpu = {})
      : plan_(std::move(plan)), output_types_(plan_.output_types), gpu_(gpu) {}

  void set_sizes(const Sizes& sizes) {
    sizes_ = sizes;
    for (std::size_t i = 0; i < output_types_.size(); ++i) {
      const Shape& planned = plan_.output_types[i].shape;
      std::transform(planned.begin(), planned.end(), output_types_[i].shape.begin(), std::cref(sizes_));
    }
  }

  /// Runs the steps in turn for about this long, and enters each one's ops and mean time.
  void time_steps(Profile& profile, double seconds, const std::function<void(std::size_t)>& run_step) const;

  Plan plan_;
  Sizes sizes_;
  std::int64_t workspace_bytes_ = 0;

 private:
  std::vector<Type> output_types_;
  std::optional<CUDAPlace> gpu_;
};

/// Plans a graph for inputs of these shapes, and readies it to run at one place.
using BackEnd = std::function<std::unique_ptr<Machine>(const Subgraph&, std::span<const Shape>)>;

/// These throw if the place is not there.
BackEnd back_end(const CPUPlace& place);
BackEnd back_end(const CUDAPlace& place);

/// For each step, the stored values that no later step reads.
std::vector<std::vector<ValueId>> last_reads(const Plan& plan);

}  // namespace variate
