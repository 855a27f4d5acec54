#include "variate/executor/cpu/needs.h"

#include <tsl/robin_map.h>

#include <map>

#include "variate/core/primitives.h"
#include "variate/executor/cpu/work_split.h"
#include "variate/ops/identities.h"
#include "variate/ops/kinds.h"

namespace variate::cpu {
namespace {

/// A survey takes about as long as adding this many bytes, and as many more as the condition has.
constexpr double survey_bytes = 1024;

/// Whether it can neither fault nor leave anything behind but its part of the block.
bool may_be_skipped(const Member& member, const Value& value) {
  if (member.stored || member.invariant || member.crosses_rows) return false;
  const bool is_strided = value.kind() == Kind::read || value.kind() == Kind::accumulate;
  return is_strided ? value.operands.size() == 1
                    : value.kind() == Kind::elementwise || value.kind() == Kind::draw;
}

/// A side that is ignored holds stale bytes, which are no valid bool.
bool may_ignore_side(const Node& node) { return is_choice(node) && node.type.dtype != DType::boolean; }

class Analysis {
 public:
  Analysis(const Step& step, const Plan& plan, std::int64_t block_rows, const Kernels& kernels)
      : needs(step.members.size()),
        step_(step),
        plan_(plan),
        block_rows_(block_rows),
        kernels_(kernels),
        facts_(needs.size()) {
    number_choices();
    for (std::size_t at = 0; at < needs.size(); ++at) find_zeros(at);
    for (std::size_t at = needs.size(); at-- > 0;) find_uses(at);
    for (Condition& condition : conditions) find_early_survey(condition);
    keep_worthwhile();
  }

  std::vector<Need> needs;
  std::vector<Condition> conditions;

 private:
  /// Under these outcomes a value is all 0, and then `is_unsigned` says whether +0 may stand for it.
  struct Zero {
    Outcomes under{};
    bool is_unsigned = false;
  };
  struct Facts {
    Zero zero;
    /// The outcomes that leave some user reading it.
    Outcomes read;
  };

  const Value& value_at(std::size_t at) const { return plan_.values[step_.members[at].value]; }
  std::size_t source(std::size_t at, std::size_t operand) const { return step_.members[at].sources[operand]; }

  Zero zero_of(std::size_t at, std::size_t operand) const {
    if (step_.members[at].is_local(operand)) return facts_[source(at, operand)].zero;
    const Tensor* constant = constant_value(value_at(at).node->args[operand]);
    const bool is_zero = constant != nullptr && constant->size() == 1 && constant->item<double>() == 0;
    return {is_zero ? ~Outcomes() : Outcomes()};
  }

  /// The outcomes under which a boolean operand has this value throughout.
  Outcomes settling(std::size_t at, std::size_t operand, bool value) {
    const Member& member = step_.members[at];
    const auto [known, is_new] = numbers_.try_emplace(value_at(at).operands[operand], numbers_.size());
    const Outcomes implied = value ? Outcomes() : zero_of(at, operand).under;
    if (known->second >= max_conditions) return implied;
    if (is_new) {
      const Member* computed = member.is_local(operand) ? &step_.members[source(at, operand)] : nullptr;
      conditions.push_back({known->second, computed, &member, operand});
    }
    return implied | always(known->second, value);
  }

  /// Not all conditions may get a number. Those that are computed first guard the most, so they go first.
  void number_choices() {
    std::multimap<std::size_t, std::size_t> by_source;
    for (std::size_t at = 0; at < needs.size(); ++at) {
      if (may_ignore_side(*value_at(at).node.node()))
        by_source.emplace(step_.members[at].is_local(0) ? source(at, 0) : 0, at);
    }
    for (const auto& choice : by_source) settling(choice.second, 0, true);
  }

  void find_zeros(std::size_t at) {
    const Expr& node = value_at(at).node;
    if (node->op.kind == Kind::check) return find_passing(at);
    if (node->op.kind != Kind::elementwise) return;
    Zero& own = facts_[at].zero;
    if (may_ignore_side(*node.node())) return find_sides(at);
    const ZeroRule rule = zero_rule(node);
    if (rule.from == Zeros::none) return;
    own = zero_of(at, 0);
    if (rule.from == Zeros::either && node.dtype() == DType::boolean) {
      // The operand that comes first can spare the other.
      own.under = settling(at, value_at(at).operands[0] < value_at(at).operands[1] ? 0 : 1, false);
    } else if (rule.from != Zeros::first) {
      const Zero second = zero_of(at, 1);
      own.under = rule.from == Zeros::either ? own.under | second.under : own.under & second.under;
      own.is_unsigned &= second.is_unsigned;
    }
    own.is_unsigned = rule.is_unsigned || (own.is_unsigned && is_float(node->args[0].dtype()));
    if (own.is_unsigned) needs[at].zero = own.under;
  }

  /// A check is its own survey, so another pays only if it spares computing or broadcasting the condition.
  void find_passing(std::size_t check) {
    if (!step_.members[check].is_local(0)) return;
    const std::size_t good = source(check, 0);
    const Value& value = value_at(good);
    if (early_survey(good) != nullptr) {
      needs[check].unused = settling(check, 0, true);
    } else if (value.kind() == Kind::read && value.operands.size() == 1 && step_.members[good].is_local(0)) {
      needs[check].unused = settling(good, 0, true);
    }
  }

  void find_sides(std::size_t at) {
    const Node& node = *value_at(at).node.node();
    const Outcomes no = settling(at, 0, false), yes = settling(at, 0, true);
    facts_[at].zero.under = (zero_of(at, 1).under | no) & (zero_of(at, 2).under | yes);
    if (is_streamed(node, 1)) needs[at].copies[1] = yes;
    if (is_streamed(node, 2)) needs[at].copies[2] = no;
  }

  /// The outcomes under which a member that runs does not look at an operand.
  Outcomes ignoring(std::size_t at, std::size_t operand) {
    if (!may_ignore_side(*value_at(at).node.node())) return {};
    return operand == 0 ? needs[at].copies[1] | needs[at].copies[2] : settling(at, 0, operand == 2);
  }

  /// The member's own users come later, and have all been seen.
  void find_uses(std::size_t at) {
    const Member& member = step_.members[at];
    Need& need = needs[at];
    if (may_be_skipped(member, value_at(at))) need.unused = ~facts_[at].read;
    need.zero &= ~need.unused;
    for (std::size_t i = 0; i < member.sources.size(); ++i) {
      if (member.is_local(i)) facts_[source(at, i)].read |= ~(need.idle() | ignoring(at, i));
    }
  }

  double block_elements(const Shape& shape) const {
    return static_cast<double>(block_rows_ * row_bound(shape, step_, plan_));
  }

  /// Null if there is none, or the block is too short for it to save time.
  Instruction::Kernel early_survey(std::size_t at) const {
    const Node& node = *value_at(at).node.node();
    if (node.op.kind != Kind::elementwise) return nullptr;
    const DType lane = node.args[0].dtype();
    if (block_elements(node.type.shape) * static_cast<double>(size_of(lane)) < 2 * survey_bytes)
      return nullptr;
    return kernels_.survey(node.op.name().c_str(), lane, uniform_operands(node));
  }

  void find_early_survey(Condition& condition) const {
    if (condition.source == nullptr) return;
    const std::size_t at = step_.position(*condition.source);
    if ((needs[at].unused & condition.outcomes()).any()) condition.early_survey = early_survey(at);
  }

  /// Drops the conditions that cannot save the time of their survey.
  void keep_worthwhile() {
    std::vector<double> work;
    work.reserve(needs.size());
    for (std::size_t at = 0; at < needs.size(); ++at) {
      const Node& node = *value_at(at).node.node();
      work.push_back(cost_per_element(node) * block_elements(visited_shape(node)) *
                     static_cast<double>(size_of(node.type.dtype)));
    }
    Outcomes kept;
    std::erase_if(conditions, [&](const Condition& condition) {
      const Outcomes own = condition.outcomes();
      double loss = condition.early_survey != nullptr
                        ? 0
                        : survey_bytes + block_elements(surveyed_shape(node_of(*condition.user, plan_),
                                                                       condition.operand));
      for (std::size_t at = condition.source == nullptr ? 0 : step_.position(*condition.source) + 1;
           at < needs.size() && loss > 0; ++at) {
        if ((needs[at].skipped() & own).any()) loss -= work[at];
      }
      if (loss <= 0) kept |= own;
      return loss > 0;
    });
    for (Need& need : needs) {
      for (Outcomes* outcomes : {&need.unused, &need.zero, &need.copies[1], &need.copies[2]})
        *outcomes &= kept;
    }
  }

  const Step& step_;
  const Plan& plan_;
  std::int64_t block_rows_;
  const Kernels& kernels_;
  std::vector<Facts> facts_;
  tsl::robin_map<ValueId, int> numbers_;
};

}  // namespace

Needs::Needs(const Step& step, const Plan& plan, std::int64_t block_rows, const Kernels& kernels)
    : first_(step.members.data()) {
  const auto has_condition = [&](const Member& member) {
    const Node& node = node_of(member, plan);
    return is_choice(node) || (node.op.kind == Kind::check && !step.rows.empty());
  };
  if (std::ranges::none_of(step.members, has_condition)) return;
  Analysis analysis(step, plan, block_rows, kernels);
  needs_ = std::move(analysis.needs);
  conditions_ = std::move(analysis.conditions);
}

}  // namespace variate::cpu
