#include "variate/executor/sharding/phased_machine.h"

#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/executor/cpu/machine.h"
#include "variate/executor/sharding/exchanges.h"
#include "variate/executor/sharding/phases.h"

namespace variate::sharding {
namespace {

std::int64_t words_of(const Expr& value) { return (value.shape().size() * size_of(value.dtype()) + 7) / 8; }

std::vector<Shape> shapes_of(const Exprs& values) {
  std::vector<Shape> shapes;
  for (const Expr& value : values) shapes.push_back(value.shape());
  return shapes;
}

/// The memory of the values that a phase hands on. Those of one type travel in one message.
class Handover {
 public:
  explicit Handover(const Exprs& values) : values_(values) {
    std::int64_t reals = 0, integers = 0;
    for (const Expr& value : values) {
      const bool is_sent = value->op.kind != Kind::result;
      std::int64_t& words = is_real(value) ? reals : integers;
      offsets_.push_back(words);
      if (is_sent) words += words_of(value);
      const Expr& own = is_sent ? value->args[0] : value;
      own_.push_back(is_all_reduce(value) ? Tensor() : Tensor(own.dtype(), own.shape()));
    }
    reals_.resize(reals);
    integers_.resize(integers);
  }

  /// Where the phase writes a value, and where later ones read it.
  std::byte* source(std::size_t i) {
    return is_all_reduce(values_[i]) ? in_message(i) : own_[i].writable_bytes();
  }
  std::byte* target(std::size_t i) { return values_[i]->op.kind == Kind::result ? source(i) : in_message(i); }

  // A gather is a sum of words, each byte of which is 0 on all ranks but one.
  void exchange(Communicator& communicator) {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      if (!is_all_gather(values_[i])) continue;
      std::fill_n(integers_.begin() + offsets_[i], words_of(values_[i]), 0);
      place_part(*values_[i].node(), source(i), target(i));
    }
    if (!reals_.empty()) communicator.all_reduce(reals_);
    if (!integers_.empty()) communicator.all_reduce(integers_);
  }

  std::int64_t message_bytes() const { return 8 * (std::ssize(reals_) + std::ssize(integers_)); }

 private:
  static bool is_real(const Expr& value) { return is_all_reduce(value) && is_float(value.dtype()); }
  std::byte* in_message(std::size_t i) {
    return is_real(values_[i]) ? reinterpret_cast<std::byte*>(reals_.data() + offsets_[i])
                               : reinterpret_cast<std::byte*>(integers_.data() + offsets_[i]);
  }

  Exprs values_;
  std::vector<std::int64_t> offsets_;
  std::vector<Tensor> own_;
  std::vector<double> reals_;
  std::vector<std::int64_t> integers_;
};

/// A plan with no steps, which fits only the graph's own shapes.
Plan outline_of(const Subgraph& graph) {
  Plan plan{.sizes = {},
            .values = {},
            .inputs = {},
            .outputs = {},
            .output_types = types_of(graph.results),
            .steps = {}};
  for (const Expr& param : graph.params) {
    plan.sizes.add_declared(param.shape());
    plan.sizes.add_input(param.shape());
  }
  return plan;
}

class PhasedMachine final : public Machine {
 public:
  PhasedMachine(const Subgraph& graph, const std::shared_ptr<Crew>& crew, bool is_outermost)
      : Machine(outline_of(graph)),
        crew_(crew),
        is_outermost_(is_outermost),
        statuses_(crew->communicator->size()) {
    cpu::Target target(crew->place);
    target.for_subgraphs = [crew](const Subgraph& body,
                                  std::span<const Shape> shapes) -> std::unique_ptr<Machine> {
      if (std::ranges::none_of(topological_order(body.results), communicates))
        return back_end(crew->place)(body, shapes);
      return std::make_unique<PhasedMachine>(body, crew, false);
    };
    const Phases cut(graph);
    for (const Phase& phase : cut.phases) {
      // A last result of its own carries the checks, since a phase may have no other.
      const Subgraph part{cut.params, joined(phase.results, {after(true, phase.checks)})};
      Stage& stage = stages_.emplace_back(Stage{
          std::make_unique<cpu::Machine>(part, shapes_of(cut.params), target), Handover(phase.handed_on)});
      stage.machine->set_output(phase.results.size(), &ignored_);
      workspace_bytes_ += stage.machine->workspace_bytes() + stage.handover.message_bytes();
    }
    std::size_t input = graph.params.size();
    for (std::size_t phase = 0; phase < stages_.size(); ++phase) {
      for (std::size_t i = 0; i < cut.phases[phase].handed_on.size(); ++i) {
        stages_[phase].machine->set_output(i, stages_[phase].handover.source(i));
        set_input(input++, stages_[phase].handover.target(i), Memory::host);
      }
    }
    set_sizes({});
  }

  void resize(const Sizes& /*sizes*/) override {}
  void set_input(std::size_t index, const std::byte* data, Memory memory) override {
    for (const Stage& stage : stages_) stage.machine->set_input(index, data, memory);
  }
  void set_output(std::size_t index, std::byte* data, Memory memory) override {
    stages_.back().machine->set_output(index, data, memory);
  }

  Status run(const RunKey& key) override {
    if (is_outermost_) crew_->status = Status::ok;
    for (Stage& stage : stages_) {
      const Status own = stage.machine->run(key);
      if (crew_->status == Status::ok) agree(own, *stage.machine);
      if (crew_->status != Status::ok) break;
      stage.handover.exchange(*crew_->communicator);
    }
    return crew_->status;
  }

  std::string describe_fault() const override { return crew_->fault; }

  /// Each step is timed once, since ranks that ran for a time would make different numbers of exchanges.
  Profile profile(const RunKey& key, double /*seconds*/) override {
    if (run(key) != Status::ok) throw Error(describe_fault());
    Profile whole{{}, {}, workspace_bytes_};
    for (const Stage& stage : stages_) {
      const Profile part = stage.machine->profile(key, 0);
      whole.instruction_set = part.instruction_set;
      whole.steps.insert(whole.steps.end(), part.steps.begin(), part.steps.end());
      const std::int64_t bytes = stage.handover.message_bytes() + 8 * std::ssize(statuses_);
      whole.steps.emplace_back().ops = {fmt::format("all-reduce of {} bytes", bytes)};
    }
    return whole;
  }

 private:
  struct Stage {
    std::unique_ptr<Machine> machine;
    Handover handover;
  };

  // The statuses go ahead in a message of one fixed size, since a rank that has failed cannot tell how far
  // the others have come in a loop.
  void agree(Status own, const Machine& machine) {
    Communicator& communicator = *crew_->communicator;
    std::ranges::fill(statuses_, 0);
    statuses_[communicator.rank()] = static_cast<std::int64_t>(own);
    communicator.all_reduce(statuses_);
    const auto failed = std::ranges::find_if(statuses_, [](std::int64_t status) { return status != 0; });
    if (failed == statuses_.end()) return;
    crew_->status = static_cast<Status>(*failed);
    crew_->fault = communicator.broadcast(static_cast<int>(failed - statuses_.begin()),
                                          own == Status::ok ? "" : machine.describe_fault());
  }

  std::shared_ptr<Crew> crew_;
  bool is_outermost_;
  std::vector<Stage> stages_;
  std::vector<std::int64_t> statuses_;
  std::byte ignored_{};
};

}  // namespace

std::unique_ptr<Machine> make_phased_machine(const Subgraph& graph, Crew crew) {
  return std::make_unique<PhasedMachine>(graph, std::make_shared<Crew>(std::move(crew)), true);
}

}  // namespace variate::sharding
