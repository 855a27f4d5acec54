#pragma once

#include <memory>
#include <span>
#include <vector>

#include "variate/executor/cpu/stage.h"
#include "variate/executor/machine.h"

namespace variate::cpu {

class Machine final : public variate::Machine {
 public:
  Machine(const Subgraph& graph, std::span<const Shape> input_shapes, const Target& target);

  void resize(const Sizes& sizes) override;
  void set_input(std::size_t index, const std::byte* data, Memory /*memory*/ = Memory::host) override {
    context_.buffers[plan_.inputs[index]].data = const_cast<std::byte*>(data);
  }
  void set_output(std::size_t index, std::byte* data, Memory /*memory*/ = Memory::host) override {
    *output_addresses_[index] = data;
  }
  /// Allocates nothing.
  Status run(const RunKey& key) noexcept override;
  std::string describe_fault() const override { return failed_->describe_fault(sizes_); }
  Profile profile(const RunKey& key, double seconds) override;

 private:
  /// An output that is also an input, a constant or an earlier output.
  struct Copy {
    std::size_t output;
    std::byte* to = nullptr;
  };

  void bind_outputs();
  void lay_out_workspace();

  Context context_;
  std::vector<std::unique_ptr<Stage>> stages_;
  std::vector<Copy> copies_;
  std::vector<std::byte**> output_addresses_;
  std::shared_ptr<std::byte[]> workspace_;
  /// Its size. Stages may hold more for themselves.
  std::int64_t shared_bytes_ = 0;
  const Stage* failed_ = nullptr;
};

}  // namespace variate::cpu
