#include "variate/executor/cpu/chaining.h"

#include <limits>

#include "variate/executor/cpu/members.h"
#include "variate/ops/arithmetic_ops.h"
#include "variate/ops/kinds.h"

namespace variate::cpu {
namespace {

constexpr std::size_t nobody = std::numeric_limits<std::size_t>::max();

/// The positions of the members that read a value first and second. One that reads it twice is both.
struct FirstUsers {
  std::size_t first = nobody, second = nobody;
};

std::vector<FirstUsers> find_first_users(const Step& step) {
  std::vector<FirstUsers> users(step.members.size());
  for (std::size_t at = step.members.size(); at-- > 0;) {
    const Member& member = step.members[at];
    for (std::size_t i = 0; i < member.sources.size(); ++i) {
      if (!member.is_local(i)) continue;
      FirstUsers& own = users[member.sources[i]];
      own = {at, own.first};
    }
  }
  return users;
}

bool sums_all_rows(const Member& member, const Node& node) {
  return member.crosses_rows && node.op.kind == Kind::accumulate && node.op.operand_count(node) == 1 &&
         static_cast<const StridedOp&>(node.op).combine == Combine::sum && node.type.shape.size() == 1 &&
         node.args[0].shape().size() > 1;
}

/// Puts ops into the stages of a chain, each as early as it fits.
class ChainBuilder {
 public:
  explicit ChainBuilder(const Use& start) : made_{.start = start} {}

  const ChainedMembers& made() const { return made_; }
  bool ends_in_division() const { return next_ == Chain::power && divides(step(Chain::factor).link); }

  /// After the first op.
  bool is_product() const {
    return step(Chain::factor).link == Link::multiply_each || step(Chain::power).link == Link::square;
  }

  void keep_quotient(const Member& division) { made_.quotient = &division; }
  void end_in_sum(const Member& sum) {
    made_.sum = &sum;
    made_.chain.is_summed = true;
  }

  /// `value` is where the member takes the running value. Returns whether the member fits.
  bool append(const Use& value, const Node& node) {
    if (node.op.kind != Kind::elementwise || !is_float(node.type.dtype) || !is_streamed(node, value.operand))
      return false;
    const bool fits = place(value, node);
    if (fits) made_.last = value.member;
    return fits;
  }

 private:
  const Chain::Step& step(int stage) const { return made_.chain.steps[stage]; }

  bool place(const Use& value, const Node& node) {
    const std::string_view name = node.op.name();
    if (name == op::Negative::name) return negate();
    if (name == op::Square::name) return put(Chain::power, {Link::square}, {});
    if (node.args.size() != 2) return false;

    const Use other{value.member, 1 - value.operand};
    const bool is_each = is_streamed(node, other.operand), is_first = value.operand == 0;
    if (const bool subtracts = name == op::Subtract::name; subtracts || name == op::Add::name) {
      const int stage = next_ == Chain::opening           ? Chain::opening
                        : next_ > Chain::shift && is_each ? Chain::closing
                                                          : Chain::shift;
      return put(stage,
                 {.link = is_each ? Link::add_each : Link::add_one,
                  .negates_value = subtracts && !is_first,
                  .negates_operand = subtracts && is_first},
                 other);
    }
    if (const bool strong = name == op::StrongMultiply::name; strong || name == op::Multiply::name) {
      const int stage = next_ <= Chain::factor ? Chain::factor : is_each ? Chain::power : Chain::scale;
      return !(strong && stage == Chain::scale) &&
             put(stage, {.link = is_each ? Link::multiply_each : Link::multiply_one, .is_strong = strong},
                 other);
    }
    if (const bool strong = name == op::StrongDivide::name;
        is_first && (strong || name == op::Divide::name)) {
      open_with_factor();
      return put(Chain::factor, {.link = is_each ? Link::divide_each : Link::divide_one, .is_strong = strong},
                 other);
    }
    return false;
  }

  bool put(int stage, const Chain::Step& given, const Use& operand) {
    if (stage < next_) return false;
    // A negation may be waiting at this stage.
    const bool was_negated = step(stage).negates_value;
    made_.chain.steps[stage] = given;
    made_.chain.steps[stage].negates_value |= was_negated;
    made_.chain.is_strong |= given.is_strong;
    made_.operands[stage] = operand;
    next_ = stage + 1;
    return true;
  }

  bool negate() {
    if (next_ > Chain::shift) return false;
    made_.chain.steps[Chain::scale].negates_value ^= true;
    next_ = std::max<int>(next_, Chain::scale);
    return true;
  }

  /// Makes room for a division after a lone product.
  void open_with_factor() {
    if (next_ != Chain::power || step(Chain::opening).link != Link::none ||
        step(Chain::factor).link != Link::multiply_each) {
      return;
    }
    made_.chain.steps[Chain::opening] = step(Chain::factor);
    made_.operands[Chain::opening] = made_.operands[Chain::factor];
    next_ = Chain::factor;
  }

  ChainedMembers made_;
  int next_ = Chain::opening;
};

class ChainFinder {
 public:
  ChainFinder(const Step& step, const Plan& plan, const Needs& needs)
      : members_(step.members), plan_(plan), needs_(needs), users_(find_first_users(step)) {
    found_.chain_of.assign(members_.size(), -1);
  }

  Chaining find() && {
    for (std::size_t head = 0; head < members_.size(); ++head) {
      const Node& node = node_of(members_[head], plan_);
      if (found_.chain_of[head] >= 0 || node.op.kind != Kind::elementwise) continue;
      const Use start{&members_[head], is_streamed(node, 0) ? 0 : node.args.size() - 1};
      ChainBuilder builder(start);
      if (builder.append(start, node) && (add_sum(head, builder) || add_links(head, builder)))
        found_.chains.push_back(builder.made());
    }
    return std::move(found_);
  }

 private:
  bool is_shared(std::size_t at) const { return members_[at].stored || users_[at].second != nobody; }

  void join(std::size_t at, std::size_t next) {
    found_.chain_of[at] = found_.chain_of[next] = static_cast<int>(found_.chains.size());
  }

  bool add_sum(std::size_t head, ChainBuilder& builder) {
    const std::size_t user = users_[head].first;
    if (!builder.is_product() || is_shared(head) || user == nobody ||
        !sums_all_rows(members_[user], node_of(members_[user], plan_))) {
      return false;
    }
    builder.end_in_sum(members_[user]);
    join(head, user);
    return true;
  }

  /// Follows each value to its first user. Returns whether any fitted.
  bool add_links(std::size_t head, ChainBuilder& builder) {
    std::size_t at = head;
    // The chain must end before anything else reads its quotient.
    for (std::size_t limit = users_[at].second; users_[at].first < limit;) {
      const std::size_t next = users_[at].first;
      const Member &member = members_[at], &user = members_[next];
      const Use value{&user, plan_.values[user.value].operands[0] == member.value ? 0U : 1U};
      if (found_.chain_of[next] >= 0 || (is_shared(at) && !builder.ends_in_division()) ||
          needs_.of(user).skipped() != needs_.of(member).skipped() ||
          !builder.append(value, node_of(user, plan_))) {
        break;
      }
      if (is_shared(at)) builder.keep_quotient(member);
      join(at, next);
      at = next;
      limit = std::min(limit, users_[at].second);
    }
    return at != head;
  }

  const std::vector<Member>& members_;
  const Plan& plan_;
  const Needs& needs_;
  const std::vector<FirstUsers> users_;
  Chaining found_;
};

}  // namespace

Chaining find_chains(const Step& step, const Plan& plan, const Needs& needs) {
  return ChainFinder(step, plan, needs).find();
}

}  // namespace variate::cpu
