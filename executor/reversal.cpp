// Runs a `reverse_loop`. It keeps the states of some passes in a fixed number of slots, and computes the
// others again from those.

#include "variate/core/storage.h"
#include "variate/executor/carrying_loop.h"
#include "variate/ops/running_totals.h"

namespace variate {
namespace {

/// With 16 slots, no pass of a thousand is run more than four times, nor of a million more than nine.
std::int64_t slots_for(std::int64_t state_bytes) {
  constexpr std::int64_t modest_bytes = 16 << 20, large_bytes = 1 << 30;
  return std::max(std::min<std::int64_t>(modest_bytes / state_bytes, 1024),
                  std::clamp<std::int64_t>(large_bytes / state_bytes, 4, 16));
}

/// How far ahead to keep the next state, when `passes` states from the present one on are still wanted, last
/// first, and there is room for `free` more. This is binomial checkpointing: if no pass is run more than r
/// times, that room serves C(free + r, r) passes.
std::int64_t checkpoint_stride(std::int64_t passes, std::int64_t free) {
  if (free == 1) return passes - 1;
  const auto room = static_cast<double>(free), wanted = static_cast<double>(passes);
  double served = 1, with_one_less = 0, with_two_less = 0;
  for (int r = 1; served < wanted; ++r) {
    with_two_less = std::exchange(with_one_less, served);
    served = served * (room + r) / r;
  }
  const double stride = std::max({1.0, with_two_less, wanted - (served - with_one_less)});
  return std::min(passes - 1, static_cast<std::int64_t>(stride));
}

class Reversal final : public CarryingLoop {
 public:
  Reversal(const Plan& plan, const Step& step, RepetitionServices services)
      : CarryingLoop(plan, step, std::move(services), 0) {
    const Subgraph& body = node().attrs.subgraph("body");
    const DeferredScatters parts(node());
    body_ = {body, counted_from(1 + node().results.size(), body.results.size())};
    backward_ = {parts.each_pass, parts.of_each_pass};
    add_notes_ = {parts.add_notes, parts.deferred};
  }

  void resize(const Sizes& sizes) override {
    take_sizes(sizes, node().results.size());
    fit(backward_);
    if (!body_.replaces.empty()) make_room_for_states();
    if (!add_notes_.replaces.empty()) make_room_for_notes();
  }

  Status run(const RunKey& key) override {
    for (const Routine* routine : {&body_, &backward_, &add_notes_}) give_arguments(*routine);
    start_carrying();
    top_ = filled_ = 0;
    Status status = Status::ok;
    for (auto end = first_argument<std::int64_t>(); end > 0 && status == Status::ok; --end) {
      while (status == Status::ok && !states_.empty() && kept_passes_[top_] < end - 1)
        status = keep_later_state(end, key);
      if (status == Status::ok) status = go_back(key.in_pass(end - 1));
      if (status == Status::ok && !notes_.empty() && (filled_ == note_rows_ || end == 1))
        status = add_notes(key);
    }
    finish_carrying();
    return status;
  }

 private:
  /// Room for several values of one type.
  struct Rows {
    std::int64_t stride = 0;
    std::shared_ptr<std::byte[]> memory{};

    std::byte* operator[](std::int64_t row) const { return memory.get() + row * stride; }
  };

  void make_room_for_states() {
    fit(body_);
    states_.clear();
    std::int64_t bytes = 0;
    for (const std::size_t arg : body_.replaces)
      bytes += states_.emplace_back(Rows{(bytes_of(arg) / cache_line + 1) * cache_line}).stride;
    // Ranks with different numbers of rows are told one size, to keep them in step.
    const std::int64_t slots = slots_for(node().attrs.integer("state_bytes", bytes));
    kept_passes_.assign(slots + 1, 0);
    for (Rows& state : states_) state.memory = allocate((slots + 1) * state.stride);
  }

  /// The notes take about as much memory as the totals, so adding them costs little for each pass.
  void make_room_for_notes() {
    const Types types = Types(backward_.machine->output_types()).subspan(backward_.replaces.size());
    std::int64_t total_bytes = 0, pass_bytes = 1;
    for (const std::size_t arg : add_notes_.replaces) total_bytes += bytes_of(arg);
    for (const Type& type : types) pass_bytes += bytes_of(type);
    note_rows_ = 1 + total_bytes / pass_bytes;
    notes_.clear();
    std::vector<Shape> shapes;
    for (const Type& type : types) {
      notes_.push_back({bytes_of(type), allocate(note_rows_ * bytes_of(type))});
      shapes.push_back(Shape{note_rows_} + type.shape);
    }
    shapes.emplace_back();
    fit(add_notes_, shapes);
  }

  /// Slot 0 is the node's argument, and the one past the last is a spare.
  std::byte* in_slot(std::int64_t slot, std::size_t i) const {
    return slot == 0 ? address_of(body_.replaces[i]) : states_[i][slot - 1];
  }

  void give_state(const Routine& routine, std::int64_t slot) const {
    for (std::size_t i = 0; i < states_.size(); ++i)
      routine.machine->set_input(body_.replaces[i], in_slot(slot, i), Memory::device);
  }

  /// Fills the next slot with the state of a pass before `end`.
  Status keep_later_state(std::int64_t end, const RunKey& key) {
    const std::int64_t first = kept_passes_[top_], free = std::ssize(kept_passes_) - 1 - top_;
    const std::int64_t last = first + checkpoint_stride(end - first, free);
    std::int64_t slot = top_++;
    kept_passes_[top_] = last;
    for (std::int64_t pass = first; pass < last; ++pass) {
      give_state(body_, slot);
      slot = (last - pass) % 2 == 1 ? top_ : top_ + 1;
      for (std::size_t i = 0; i < states_.size(); ++i)
        body_.machine->set_output(i, in_slot(slot, i), Memory::device);
      if (const Status status = run_routine(body_, key.in_pass(pass)); status != Status::ok) return status;
    }
    return Status::ok;
  }

  /// Takes the pass whose state is in the top slot, and frees that.
  Status go_back(const RunKey& key) {
    give_state(backward_, top_);
    top_ = std::max<std::int64_t>(top_ - 1, 0);
    for (std::size_t i = 0; i < notes_.size(); ++i)
      backward_.machine->set_output(backward_.replaces.size() + i, notes_[i][filled_], Memory::device);
    ++filled_;
    return carry(backward_, key);
  }

  Status add_notes(const RunKey& key) {
    std::size_t input = node().args.size();
    for (const Rows& note : notes_) add_notes_.machine->set_input(input++, note[0], Memory::device);
    add_notes_.machine->set_input(input, reinterpret_cast<const std::byte*>(&filled_), Memory::host);
    const Status status = carry(add_notes_, key);
    filled_ = 0;
    return status;
  }

  Routine body_, backward_, add_notes_;
  std::vector<Rows> states_, notes_;
  /// The pass whose state each slot holds, up to `top_`.
  std::vector<std::int64_t> kept_passes_;
  std::int64_t top_ = 0, note_rows_ = 0, filled_ = 0;
};

}  // namespace

std::unique_ptr<Repetition> make_reversal(const Plan& plan, const Step& step, RepetitionServices services) {
  return std::make_unique<Reversal>(plan, step, std::move(services));
}

}  // namespace variate
