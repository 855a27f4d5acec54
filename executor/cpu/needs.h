#pragma once
// Which members of a loop a block can do without. A `where` whose condition is the same all through the
// block needs only one side. The gradient of the other side is then 0, and its slopes are not needed either.
// A check whose condition is true all through the block has nothing to do.
//
// A block only ever adds to the outcomes that it has found. So if a member is skipped as unused, all that
// would read it are skipped too, in whatever order the members and the surveys come.

#include "variate/executor/cpu/members.h"
#include "variate/executor/cpu/turns.h"

namespace variate::cpu {

/// The outcomes, any one of which spares a block a member's kernel.
struct Need {
  /// Nothing reads the result.
  Outcomes unused;
  /// It is all 0.
  Outcomes zero;
  /// It is a `where`, and equals its operand 1 or 2.
  Outcomes copies[3];

  /// It reads no operand.
  Outcomes idle() const { return unused | zero; }
  Outcomes skipped() const { return idle() | copies[1] | copies[2]; }
};

/// A boolean that is worth a survey in each block.
struct Condition {
  int number;
  /// The member that computes it; null if it is in memory.
  const Member* source;
  /// One use of it.
  const Member* user;
  std::size_t operand;
  /// If not null, this surveys the source's operands first, so that most blocks need not compute it.
  Instruction::Kernel early_survey = nullptr;

  Outcomes outcomes() const { return always(number, false) | always(number, true); }
};

/// The shape that a survey of this operand goes through, if it has more than one element.
inline const Shape& surveyed_shape(const Node& user, std::size_t operand) {
  const Shape& own = user.args[operand].shape();
  return own.size() == 1 ? user.type.shape : own;
}

class Needs {
 public:
  Needs(const Step& step, const Plan& plan, std::int64_t block_rows, const Kernels& kernels);

  const std::vector<Condition>& conditions() const { return conditions_; }
  const Need& of(const Member& member) const {
    static constexpr Need regardless{};
    return needs_.empty() ? regardless : needs_[&member - first_];
  }

 private:
  const Member* first_;
  std::vector<Need> needs_;
  std::vector<Condition> conditions_;
};

}  // namespace variate::cpu
