#include "variate/executor/cpu/turns.h"

#include <cstring>
#include <vector>

namespace variate::cpu {
namespace {

Outcomes outcome_of(const Turn& test, const Block& block) {
  const Instruction& in = *test.instruction;
  const std::int64_t count = in.uniform != 0 ? 1 : block.rows * in.width;
  const auto* flags = reinterpret_cast<const bool*>(block.slots[in.args[0]]);
  if (count == 0 || std::memchr(flags, !flags[0], count) != nullptr) return {};
  return always(test.tests, flags[0]);
}

}  // namespace

void run_turns(const Instruction& instruction, Block& block) {
  Outcomes found;
  for (const Turn& turn : *static_cast<const std::vector<Turn>*>(instruction.task)) {
    const Gate& gate = turn.gate;
    if ((found & gate.unless).any() || (gate.only_if.any() && (found & gate.only_if).none())) continue;
    if (turn.tests >= 0) {
      found |= outcome_of(turn, block);
    } else {
      turn.instruction->run(*turn.instruction, block);
    }
  }
}

}  // namespace variate::cpu
