#pragma once

#include <memory>
#include <span>
#include <vector>

#include "variate/executor/cpu/stage.h"

namespace variate::cpu {

/// A plan with its kernels and its workspace. One caller at a time may use it.
class Machine {
 public:
  Machine(const Subgraph& graph, std::span<const Shape> input_shapes, const Target& target);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine() = default;

  /// The sizes for inputs of these shapes; nothing if they need another Machine.
  std::optional<Sizes> fit(std::span<const Shape> input_shapes) const {
    return plan_.sizes.fit(input_shapes);
  }
  void resize(Sizes sizes);

  /// At the present sizes.
  const std::vector<Type>& output_types() const { return output_types_; }
  std::int64_t workspace_bytes() const { return workspace_bytes_; }

  /// These say where the following runs find their inputs and put their outputs.
  void set_input(std::size_t index, const std::byte* data) {
    context_.buffers[plan_.inputs[index]].data = const_cast<std::byte*>(data);
  }
  void set_output(std::size_t index, std::byte* data) { *output_addresses_[index] = data; }

  /// Allocates nothing.
  Status run(const RunKey& key) noexcept;
  /// After a run that failed.
  std::string describe_fault() const { return failed_->describe_fault(sizes_); }

  /// Runs for about this long, timing each step. Throws if a run fails.
  Profile profile(const RunKey& key, double seconds);

 private:
  /// An output that is also an input, a constant or an earlier output.
  struct Copy {
    std::size_t output;
    std::byte* to = nullptr;
  };

  void bind_outputs();
  void lay_out_workspace();

  Plan plan_;
  Context context_;
  Sizes sizes_;
  std::vector<std::unique_ptr<Stage>> stages_;
  std::vector<Copy> copies_;
  std::vector<std::byte**> output_addresses_;
  std::vector<Type> output_types_;
  std::shared_ptr<std::byte[]> workspace_;
  std::int64_t workspace_bytes_ = 0;
  const Stage* failed_ = nullptr;
};

}  // namespace variate::cpu
