#include "variate/executor/cpu/row_constants.h"

#include <map>

#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/executor/cpu/members.h"
#include "variate/executor/cpu/work_split.h"
#include "variate/ops/broadcasting.h"

namespace variate::cpu {
namespace {

/// Blocks that have more rows than this, or shorter ones, would lose more to dispatch than they save.
constexpr std::int64_t max_block_rows = 4, min_row_elements = 512;

/// `shape` with one element in each row.
Shape one_for_each_row(Shape shape, int row_rank) {
  for (std::int64_t& dim : shape) {
    if (dim != 1 && row_rank-- <= 0) dim = 1;
  }
  return shape;
}

class Narrower {
 public:
  Narrower(Plan& plan, const Kernels& kernels)
      : plan_(plan), kernels_(kernels), step_counts_(plan.values.size()) {
    for (const Step& step : plan.steps) {
      for (const Member& member : step.members) ++step_counts_[member.value];
    }
  }

  void narrow(const Step& step) {
    std::map<ValueId, std::vector<ValueId>> users;
    for (const Member& member : step.members) {
      if (is_constant_in_long_rows(member, step)) users[member.value];
      for (const ValueId operand : plan_.values[member.value].operands) {
        if (const auto known = users.find(operand); known != users.end())
          known->second.push_back(member.value);
      }
    }
    if (users.empty() || choose_block_rows(step, plan_, kernels_) > max_block_rows) return;
    for (const auto& entry : users) {
      const ValueId id = entry.first;
      if (!std::ranges::all_of(entry.second, [&](ValueId user) { return can_take_one(user, id); })) continue;
      Expr& node = plan_.values[id].node;
      node = broadcast_like(before_broadcast(node),
                            shape_only(one_for_each_row(node.shape(), step.rows.rank())));
      for (const ValueId user : entry.second) take_one(plan_.values[user], id);
    }
  }

 private:
  bool is_constant_in_long_rows(const Member& member, const Step& step) const {
    const Expr& node = plan_.values[member.value].node;
    if (node->op.kind != Kind::read || member.stored || member.invariant || step_counts_[member.value] > 1)
      return false;
    const Expr source = before_broadcast(node);
    const Shape narrow = one_for_each_row(node.shape(), step.rows.rank());
    return !same_node(source, node) && node.shape().size() >= min_row_elements * narrow.size() &&
           narrow.size() > 1 && broadcast(source.shape(), narrow) == narrow;
  }

  /// Another operand must be left to give the user its shape.
  bool can_take_one(ValueId user, ValueId constant) const {
    const Value& value = plan_.values[user];
    if (value.kind() != Kind::elementwise || step_counts_[user] > 1) return false;
    for (std::size_t i = 0; i < value.operands.size(); ++i) {
      if (value.operands[i] != constant && is_streamed(*value.node.node(), i)) return true;
    }
    return false;
  }

  static void take_one(Value& user, ValueId constant) {
    Exprs args = user.node->args;
    for (std::size_t i = 0; i < user.operands.size(); ++i) {
      if (user.operands[i] == constant) args[i] = placeholder({args[i].dtype()});
    }
    user.node = with_args(user.node, std::move(args));
  }

  Plan& plan_;
  const Kernels& kernels_;
  /// A value that several steps compute must keep its node.
  std::vector<int> step_counts_;
};

}  // namespace

Plan with_row_constants(Plan plan, const Kernels& kernels) {
  Narrower narrower(plan, kernels);
  for (const Step& step : plan.steps) {
    if (!step.rows.empty()) narrower.narrow(step);
  }
  return plan;
}

bool has_row_constants(const Step& step, const Plan& plan) {
  return std::ranges::any_of(step.members, [&](const Member& member) {
    const Node& node = node_of(member, plan);
    for (std::size_t i = 0; node.op.kind == Kind::elementwise && i < member.sources.size(); ++i) {
      if (member.is_local(i) && !is_streamed(node, i)) return true;
    }
    return false;
  });
}

}  // namespace variate::cpu
