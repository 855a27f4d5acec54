// Works from the last step to the first, so that a step keeps only the members that something still needs.

#include <map>
#include <set>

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
  explicit Placer(Plan& plan) : plan_(plan), stored_(plan.values.size()) {
    for (const ValueId output : plan.outputs) stored_[output] = true;
  }

  void place(Step& step) {
    homes_.clear();
    kept_.clear();
    recomputed_ = 0;
    for (const Member& member : step.members) homes_.insert(member.value);
    for (Member member : step.members) {
      member.stored = stored_[member.value];
      if (member.stored || plan_.values[member.value].kind() == Kind::check)
        kept_.emplace(member.value, member);
    }
    // Operands have lower ids, so those that are added on the way are still to come.
    for (auto& [id, member] : kept_) connect(member, step.rows);
    step.members.clear();
    for (auto member = kept_.rbegin(); member != kept_.rend(); ++member)
      step.members.push_back(std::move(member->second));
  }

 private:
  void connect(Member& member, const Shape& rows) {
    const Value& value = plan_.values[member.value];
    const Node& node = *value.node.node();
    for (std::size_t i = 0; i < value.operands.size(); ++i) {
      const ValueId operand = value.operands[i];
      const bool local =
          homes_.contains(operand) || (takes_by_blocks(node, i, rows) && recompute(operand, rows));
      member.is_local.push_back(local);
      if (local) {
        kept_.try_emplace(operand, Member{operand});
      } else {
        stored_[operand] = true;
      }
    }
    member.invariant = value.kind() == Kind::read && !rows.empty() && !member.stored && !member.is_local[0] &&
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
    if (kept_.contains(id)) return true;
    const Value& value = plan_.values[id];
    if (stored_[id] || rows.empty() || common_prefix(rows, value.node.shape().squeezed()) != rows)
      return false;
    const bool is_large =
        plan_.sizes.bound(value.node.shape()) > max_stored_bytes / size_of(value.node.dtype());
    if (value.kind() == Kind::read) return is_large || value.operands.size() == 1;
    const bool is_lanewise = value.kind() == Kind::elementwise || value.kind() == Kind::draw ||
                             (value.kind() == Kind::rows && value.operands.empty());
    return is_lanewise && is_large && ++recomputed_ <= max_recomputed;
  }

  Plan& plan_;
  std::vector<bool> stored_;
  /// Of the step in hand: the values that `fuse` put in it, and those that it will compute.
  std::set<ValueId> homes_;
  std::map<ValueId, Member, std::greater<>> kept_;
  int recomputed_ = 0;
};

}  // namespace

void place_values(Plan& plan) {
  Placer placer(plan);
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) placer.place(*step);
  std::erase_if(plan.steps, [](const Step& step) { return step.members.empty(); });
}

}  // namespace variate
