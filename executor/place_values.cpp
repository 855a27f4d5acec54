// Works from the last step to the first, so that a step keeps only the members that something still needs.

#include <queue>

#include "variate/executor/plan.h"
#include "variate/executor/row_split.h"

namespace variate {
namespace {

/// A value that is larger than this is computed again rather than stored.
constexpr std::int64_t max_stored_bytes = 1 << 20;
/// The most values that one loop computes again. It keeps a long chain of loops from taking quadratic time.
constexpr int max_recomputed = 128;

class Placer {
 public:
  explicit Placer(Plan& plan) : plan_(plan), states_(plan.values.size()) {
    for (const ValueId output : plan.outputs) states_[output].stored = true;
  }

  void place(Step& step) {
    step_ = &step;
    recomputed_ = 0;
    for (const Member& member : step.members) {
      State& state = states_[member.value];
      state.home = step_, state.crosses_rows = member.crosses_rows;
      if (state.stored || plan_.values[member.value].kind() == Kind::check) keep(member.value);
    }
    step.members.clear();
    // Operands have lower ids, so those that are kept on the way are still to come.
    while (!kept_.empty()) {
      Member& member = step.members.emplace_back(Member{kept_.top()});
      kept_.pop();
      if (const State& state = states_[member.value]; state.home == step_)
        member.stored = state.stored, member.crosses_rows = state.crosses_rows;
      connect(member, step.rows);
    }
    std::ranges::reverse(step.members);
    for (Member& member : step.members) {
      states_[member.value].position = static_cast<int>(step.position(member));
      for (int& source : member.sources)
        source = source == Member::in_memory ? source : states_[source].position;
    }
  }

 private:
  struct State {
    /// The step that `fuse` put it in, and the earliest so far that computes it.
    const Step *home = nullptr, *kept_in = nullptr;
    int position = 0;
    bool stored = false, crosses_rows = false;
  };

  void keep(ValueId id) {
    if (std::exchange(states_[id].kept_in, step_) != step_) kept_.push(id);
  }

  /// Until the members are in order, their sources are values.
  void connect(Member& member, const Shape& rows) {
    const Value& value = plan_.values[member.value];
    const Node& node = *value.node.node();
    member.sources = value.operands;
    for (std::size_t i = 0; i < value.operands.size(); ++i) {
      const ValueId operand = value.operands[i];
      if (states_[operand].home == step_ || (takes_by_blocks(node, i, rows) && recompute(operand, rows))) {
        keep(operand);
      } else {
        member.sources[i] = Member::in_memory;
        states_[operand].stored = true;
      }
    }
    member.invariant = value.kind() == Kind::read && !rows.empty() && !member.stored && !member.is_local(0) &&
                       repeated_dims(node).rank() >= rows.rank();
  }

  bool takes_by_blocks(const Node& node, std::size_t operand, const Shape& rows) const {
    if (node.op.kind != Kind::rows) return is_streamed(node, operand);
    return !rows.empty() && follows_rows(node, operand) &&
           plan_.sizes.bound(node.args[operand].shape()) / max_row_elements <= plan_.sizes.bound(rows) &&
           plan_.sizes.bound(node.type.shape) / max_row_elements <= plan_.sizes.bound(rows);
  }

  /// Whether a loop over `rows` should compute a value of an earlier step again.
  bool recompute(ValueId id, const Shape& rows) {
    if (states_[id].kept_in == step_) return true;
    const Value& value = plan_.values[id];
    if (states_[id].stored || rows.empty() || common_prefix(rows, value.node.shape().squeezed()) != rows)
      return false;
    const bool is_large =
        plan_.sizes.bound(value.node.shape()) > max_stored_bytes / size_of(value.node.dtype());
    if (value.kind() == Kind::read) return is_large || value.operands.size() == 1;
    const bool is_lanewise = value.kind() == Kind::elementwise || value.kind() == Kind::draw ||
                             (value.kind() == Kind::rows && value.operands.empty());
    return is_lanewise && is_large && ++recomputed_ <= max_recomputed;
  }

  Plan& plan_;
  std::vector<State> states_;
  /// The step in hand, and the values that it will compute and that are not yet connected.
  const Step* step_ = nullptr;
  std::priority_queue<ValueId> kept_;
  int recomputed_ = 0;
};

}  // namespace

void place_values(Plan& plan) {
  Placer placer(plan);
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) placer.place(*step);
  std::erase_if(plan.steps, [](const Step& step) { return step.members.empty(); });
}

}  // namespace variate
