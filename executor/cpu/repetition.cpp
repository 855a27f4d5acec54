#include <array>

#include "variate/core/fail.h"
#include "variate/executor/cpu/loop.h"
#include "variate/executor/cpu/machine.h"

namespace variate::cpu {
namespace {

/// Its step holds the loop's node, then the results that are used.
class Repetition final : public Stage {
 public:
  Repetition(const Step& step, const Context& context)
      : context_(context), loop_(context.plan.values[step.members[0].value]) {
    for (const Member& result : std::span(step.members).subspan(1)) {
      results_.emplace_back(context.plan.values[result.value].node->attrs.integer("index"),
                            &context.buffers[result.value]);
    }
  }

  void resize(const Sizes& sizes) override {
    std::vector<Shape> shapes;
    for (const Expr& arg : loop_.node->args) shapes.push_back(sizes(arg.shape()));
    if (std::optional<Sizes> fitted = body_ ? body_->fit(shapes) : std::nullopt) {
      body_->resize(std::move(*fitted));
    } else {
      body_ = std::make_unique<Machine>(loop_.node->attrs.subgraph("body"), shapes, context_.target);
    }
    carried_.clear();
    for (const Type& type : body_->output_types()) {
      const Shape& before = shapes[carried_.size()];
      if (type.shape != before)
        fail("while_loop: the body turns a value of shape {} into {}", before, type.shape);
      carried_.push_back({Tensor(type.dtype, type.shape), Tensor(type.dtype, type.shape)});
    }
  }

  Status run(const RunKey& key) noexcept override {
    for (std::size_t i = 0; i < loop_.operands.size(); ++i) body_->set_input(i, current(i, 0));
    std::uint64_t pass = 0;
    for (; *reinterpret_cast<const bool*>(current(0, pass)); ++pass) {
      for (std::size_t i = 0; i < carried_.size(); ++i) {
        body_->set_input(i, current(i, pass));
        body_->set_output(i, carried_[i][pass % 2].writable_bytes());
      }
      if (const Status status = body_->run(key.in_pass(pass)); status != Status::ok) return status;
    }
    for (const auto& [i, buffer] : results_)
      std::copy_n(current(i, pass), carried_[i][0].byte_size(), buffer->data);
    return Status::ok;
  }

  std::string describe_fault(const Sizes& /*sizes*/) const override { return body_->describe_fault(); }

 private:
  /// A carried value as it enters this pass. The passes write to two buffers in turn.
  const std::byte* current(std::size_t i, std::uint64_t pass) const {
    return pass == 0 ? context_.buffers[loop_.operands[i]].data : carried_[i][(pass - 1) % 2].bytes();
  }

  const Context& context_;
  const Value& loop_;
  /// Which carried values are used, and where they go.
  std::vector<std::pair<std::size_t, const Buffer*>> results_;
  std::unique_ptr<Machine> body_;
  std::vector<std::array<Tensor, 2>> carried_;
};

}  // namespace

std::unique_ptr<Stage> make_repetition(const Step& step, const Context& context) {
  return std::make_unique<Repetition>(step, context);
}

}  // namespace variate::cpu
