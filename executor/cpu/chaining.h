#pragma once
// Which members of a loop run as one Chain. A chain runs in the place of its last op.

#include "variate/executor/cpu/chain.h"
#include "variate/executor/cpu/needs.h"

namespace variate::cpu {

/// One operand of a member.
struct Use {
  const Member* member = nullptr;
  std::size_t operand = 0;
};

/// A Chain that has no slots yet.
struct ChainedMembers {
  Chain chain{};
  Use start{};
  /// For each stage that has an operand of its own.
  Use operands[Chain::stage_count]{};
  /// The division whose result others need too, if any.
  const Member* quotient = nullptr;
  const Member* last = nullptr;
  /// The sum that takes the place of its result, if the chain `is_summed`.
  const Member* sum = nullptr;
};

struct Chaining {
  std::vector<ChainedMembers> chains;
  /// For each member, the index of its chain, or -1.
  std::vector<int> chain_of;
};

Chaining find_chains(const Step& step, const Plan& plan, const Needs& needs);

}  // namespace variate::cpu
