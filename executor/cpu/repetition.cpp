#include "variate/executor/repetition.h"

#include "variate/core/storage.h"
#include "variate/executor/cpu/loop.h"
#include "variate/executor/cpu/machine.h"

namespace variate::cpu {
namespace {

RepetitionServices services_of(const Context& context) {
  return {.back_end = [&](const Subgraph& graph,
                          std::span<const Shape> shapes) -> std::unique_ptr<variate::Machine> {
            if (context.target.for_subgraphs) return context.target.for_subgraphs(graph, shapes);
            return std::make_unique<Machine>(graph, shapes, context.target);
          },
          .address = [&](ValueId id) { return context.buffers[id].data; },
          .allocate = allocate,
          .copy = [](std::byte* to, Memory, const std::byte* from, Memory,
                     std::int64_t bytes) { std::copy_n(from, bytes, to); }};
}

class RepetitionStage final : public Stage {
 public:
  RepetitionStage(const Step& step, const Context& context)
      : repetition_(Repetition::make(context.plan, step, services_of(context))) {}

  std::int64_t own_bytes() const override { return repetition_->own_bytes(); }
  void resize(const Sizes& sizes) override { repetition_->resize(sizes); }
  Status run(const RunKey& key) noexcept override { return repetition_->run(key); }
  std::string describe_fault(const Sizes& /*sizes*/) const override { return repetition_->describe_fault(); }

 private:
  std::unique_ptr<Repetition> repetition_;
};

}  // namespace

std::unique_ptr<Stage> make_repetition(const Step& step, const Context& context) {
  return std::make_unique<RepetitionStage>(step, context);
}

}  // namespace variate::cpu
