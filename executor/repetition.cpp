#include "variate/executor/repetition.h"

#include "variate/executor/carrying_loop.h"

namespace variate {
namespace {

/// Runs a `while_loop`.
class Iteration final : public CarryingLoop {
 public:
  Iteration(const Plan& plan, const Step& step, RepetitionServices services)
      : CarryingLoop(plan, step, std::move(services), 1),
        body_{node().attrs.subgraph("body"), counted_from(0, node().results.size() - 1)} {}

  void resize(const Sizes& sizes) override {
    take_sizes(sizes, body_.replaces.size() - 1);
    fit(body_);
  }

  Status run(const RunKey& key) override {
    give_arguments(body_);  // the flag stays the first one, which is true on any pass
    body_.machine->set_output(0, reinterpret_cast<std::byte*>(&goes_on_), Memory::host);
    start_carrying();
    std::int64_t pass = 0;
    for (goes_on_ = first_argument<bool>(); goes_on_; ++pass) {
      if (const Status status = carry(body_, key.in_pass(pass)); status != Status::ok) return status;
    }
    finish_carrying();
    set_result(0, false);
    set_result(node().results.size() - 1, pass);
    return Status::ok;
  }

 private:
  Routine body_;
  bool goes_on_ = false;
};

}  // namespace

std::unique_ptr<Repetition> Repetition::make(const Plan& plan, const Step& step,
                                             RepetitionServices services) {
  if (plan.values[step.members[0].value].node->attrs.has("backward"))
    return make_reversal(plan, step, std::move(services));
  return std::make_unique<Iteration>(plan, step, std::move(services));
}

}  // namespace variate
