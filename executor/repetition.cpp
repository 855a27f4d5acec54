#include "variate/executor/repetition.h"

#include <array>

#include "variate/core/fail.h"
#include "variate/core/storage.h"

namespace variate {
namespace {

/// What both kinds of loop have: the arguments from the second on that are carried from pass to pass.
class CarryingLoop : public Repetition {
 public:
  std::string describe_fault() const override { return failed_->describe_fault(); }
  std::int64_t own_bytes() const override { return own_bytes_; }

 protected:
  /// `first_result` is the index of the first carried value among the node's results.
  CarryingLoop(const Plan& plan, const Step& step, RepetitionServices services, std::size_t first_result)
      : services_(std::move(services)),
        loop_(plan.values[step.members[0].value]),
        results_(loop_.node->results.size(), unused),
        first_result_(first_result) {
    for (const Member& member : std::span(step.members).subspan(1))
      results_[plan.values[member.value].node->attrs.integer("index")] = member.value;
  }

  void take_sizes(const Sizes& sizes, std::size_t carried) {
    own_bytes_ = 0;
    args_ = sizes(loop_.node->args);
    carried_.assign(carried, {});
    for (std::size_t i = 0; i < carried; ++i) {
      // A result's own place serves as one of the two buffers that the passes write to in turn.
      if (results_[first_result_ + i] == unused) carried_[i].owned[0] = allocate(bytes_of(1 + i));
      carried_[i].owned[1] = allocate(bytes_of(1 + i));
    }
  }

  /// Readies a Machine for the subgraph whose results replace the arguments from `first` on.
  void fit(std::unique_ptr<Machine>& machine, const char* subgraph, std::size_t first) {
    std::vector<Shape> shapes;
    for (const Type& type : args_) shapes.push_back(type.shape);
    if (std::optional<Sizes> fitted = machine ? machine->fit(shapes) : std::nullopt) {
      machine->resize(std::move(*fitted));
    } else {
      machine = services_.back_end(loop_.node->attrs.subgraph(subgraph), shapes);
    }
    own_bytes_ += machine->workspace_bytes();
    for (const Type& type : machine->output_types()) {
      if (const Shape& before = shapes[first++]; type.shape != before)
        fail("while_loop: the body turns a value of shape {} into {}", before, type.shape);
    }
  }

  std::shared_ptr<std::byte[]> allocate(std::int64_t bytes) {
    own_bytes_ += bytes;
    return services_.allocate(bytes);
  }
  std::int64_t bytes_of(std::size_t arg) const { return args_[arg].shape.size() * size_of(args_[arg].dtype); }
  std::byte* address_of(std::size_t arg) const { return services_.address(loop_.operands[arg]); }

  template <class T>
  T first_argument() const {
    T value{};
    services_.copy(reinterpret_cast<std::byte*>(&value), Memory::host, address_of(0), Memory::device,
                   sizeof value);
    return value;
  }
  template <class T>
  void set_result(std::size_t index, T value) const {
    if (results_[index] == unused) return;
    services_.copy(services_.address(results_[index]), Memory::device,
                   reinterpret_cast<const std::byte*>(&value), Memory::host, sizeof value);
  }

  void give_arguments(Machine& machine) const {
    for (std::size_t i = 0; i < args_.size(); ++i) machine.set_input(i, address_of(i), Memory::device);
  }

  void start_carrying() {
    for (std::size_t i = 0; i < carried_.size(); ++i) {
      Carried& value = carried_[i];
      value.now = address_of(1 + i);
      value.next = value.owned[0] ? value.owned[0].get() : services_.address(results_[first_result_ + i]);
      value.after_next = value.owned[1].get();
    }
  }

  /// One pass of the Machine that gives the next carried values.
  Status carry(Machine& machine, const RunKey& key) {
    for (std::size_t i = 0; i < carried_.size(); ++i) {
      Carried& value = carried_[i];
      machine.set_input(1 + i, value.now, Memory::device);
      machine.set_output(first_result_ + i, value.next, Memory::device);
      value.now = value.next;
      std::swap(value.next, value.after_next);
    }
    return run_pass(machine, key);
  }

  Status run_pass(Machine& machine, const RunKey& key) {
    failed_ = &machine;
    return machine.run(key);
  }

  void finish_carrying() const {
    for (std::size_t i = 0; i < carried_.size(); ++i) {
      if (carried_[i].owned[0]) continue;
      std::byte* result = services_.address(results_[first_result_ + i]);
      if (result != carried_[i].now)
        services_.copy(result, Memory::device, carried_[i].now, Memory::device, bytes_of(1 + i));
    }
  }

  const Node& node() const { return *loop_.node.node(); }

 private:
  static constexpr ValueId unused = -1;

  struct Carried {
    std::array<std::shared_ptr<std::byte[]>, 2> owned;
    std::byte *now = nullptr, *next = nullptr, *after_next = nullptr;
  };

  RepetitionServices services_;
  const Value& loop_;
  std::vector<ValueId> results_;
  std::size_t first_result_;
  std::vector<Type> args_;
  std::vector<Carried> carried_;
  std::int64_t own_bytes_ = 0;
  const Machine* failed_ = nullptr;
};

class ForwardLoop final : public CarryingLoop {
 public:
  ForwardLoop(const Plan& plan, const Step& step, RepetitionServices services)
      : CarryingLoop(plan, step, std::move(services), 1) {}

  void resize(const Sizes& sizes) override {
    take_sizes(sizes, node().results.size() - 2);
    fit(body_, "body", 0);
  }

  Status run(const RunKey& key) override {
    give_arguments(*body_);  // the flag stays the first one, which is true on any pass
    body_->set_output(0, reinterpret_cast<std::byte*>(&goes_on_), Memory::host);
    start_carrying();
    std::int64_t pass = 0;
    for (goes_on_ = first_argument<bool>(); goes_on_; ++pass) {
      if (const Status status = carry(*body_, key.in_pass(pass)); status != Status::ok) return status;
    }
    finish_carrying();
    set_result(0, false);
    set_result(node().results.size() - 1, pass);
    return Status::ok;
  }

 private:
  std::unique_ptr<Machine> body_;
  bool goes_on_ = false;
};

/// How far ahead to keep the next state, when `passes` states from the present one on are still wanted, last
/// first, and there is room for `free` more. This is Griewank's binomial checkpointing: if no pass is run
/// more than r times, that room serves C(free + r, r) passes.
std::int64_t checkpoint_stride(std::int64_t passes, std::int64_t free) {
  if (free == 1) return passes - 1;
  const auto room = static_cast<double>(free), wanted = static_cast<double>(passes);
  double r = 0, reach = 1, one_less = 0, two_less = 0;
  while (reach < wanted) {
    two_less = std::exchange(one_less, reach);
    ++r;
    reach = reach * (room + r) / r;
  }
  const double stride = std::max({1.0, two_less, wanted - (reach - one_less)});
  return std::min(passes - 1, static_cast<std::int64_t>(stride));
}

/// Keeps the states of some passes in a fixed number of slots, and computes the others again from those.
class BackwardLoop final : public CarryingLoop {
 public:
  BackwardLoop(const Plan& plan, const Step& step, RepetitionServices services)
      : CarryingLoop(plan, step, std::move(services), 0),
        first_state_(1 + node().results.size()),
        states_(node().attrs.subgraph("body").results.size()) {}

  void resize(const Sizes& sizes) override {
    take_sizes(sizes, node().results.size());
    fit(backward_, "backward", 1);
    if (states_.empty()) return;
    fit(body_, "body", first_state_);
    std::int64_t bytes = 0;
    for (std::size_t i = 0; i < states_.size(); ++i) {
      states_[i] = {(bytes_of(first_state_ + i) / cache_line + 1) * cache_line};
      bytes += states_[i].stride;
    }
    const std::int64_t slots = slots_for(bytes);
    kept_passes_.assign(slots + 1, 0);
    for (State& state : states_) state.slots = allocate((slots + 1) * state.stride);
  }

  Status run(const RunKey& key) override {
    give_arguments(*backward_);
    if (body_) give_arguments(*body_);
    start_carrying();
    std::size_t top = 0;
    for (auto end = first_argument<std::int64_t>(); end > 0; --end) {
      for (; body_ && kept_passes_[top] < end - 1; ++top) {
        if (const Status status = keep_later_state(top, end, key); status != Status::ok) return status;
      }
      give_state(*backward_, top);
      if (const Status status = carry(*backward_, key.in_pass(end - 1)); status != Status::ok) return status;
      if (top > 0) --top;
    }
    finish_carrying();
    return Status::ok;
  }

 private:
  struct State {
    std::int64_t stride = 0;
    std::shared_ptr<std::byte[]> slots{};
  };

  /// With 16 slots, no pass of a thousand is run more than four times, nor of a million more than nine.
  static std::int64_t slots_for(std::int64_t state_bytes) {
    constexpr std::int64_t modest_bytes = 16 << 20, large_bytes = 1 << 30;
    return std::max(std::min<std::int64_t>(modest_bytes / state_bytes, 1024),
                    std::clamp<std::int64_t>(large_bytes / state_bytes, 4, 16));
  }

  /// Slot 0 is the node's argument, and the one past the last is a spare.
  std::byte* in_slot(std::size_t slot, std::size_t i) const {
    return slot == 0 ? address_of(first_state_ + i) : states_[i].slots.get() + (slot - 1) * states_[i].stride;
  }

  void give_state(Machine& machine, std::size_t slot) const {
    for (std::size_t i = 0; i < states_.size(); ++i)
      machine.set_input(first_state_ + i, in_slot(slot, i), Memory::device);
  }

  /// Fills the slot after `top` with the state of a pass before `end`.
  Status keep_later_state(std::size_t top, std::int64_t end, const RunKey& key) {
    const std::int64_t first = kept_passes_[top],
                       free = std::ssize(kept_passes_) - 1 - static_cast<std::int64_t>(top);
    const std::int64_t last = kept_passes_[top + 1] = first + checkpoint_stride(end - first, free);
    std::size_t slot = top;
    for (std::int64_t pass = first; pass < last; ++pass) {
      give_state(*body_, slot);
      slot = (last - pass) % 2 == 1 ? top + 1 : top + 2;
      for (std::size_t i = 0; i < states_.size(); ++i) body_->set_output(i, in_slot(slot, i), Memory::device);
      if (const Status status = run_pass(*body_, key.in_pass(pass)); status != Status::ok) return status;
    }
    return Status::ok;
  }

  std::size_t first_state_;
  std::vector<State> states_;
  /// The pass whose state each slot holds.
  std::vector<std::int64_t> kept_passes_;
  std::unique_ptr<Machine> body_, backward_;
};

}  // namespace

std::unique_ptr<Repetition> Repetition::make(const Plan& plan, const Step& step,
                                             RepetitionServices services) {
  if (plan.values[step.members[0].value].node->attrs.has("backward"))
    return std::make_unique<BackwardLoop>(plan, step, std::move(services));
  return std::make_unique<ForwardLoop>(plan, step, std::move(services));
}

}  // namespace variate
