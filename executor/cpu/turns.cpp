#include "variate/executor/cpu/turns.h"

#include <cstring>

namespace variate::cpu {

void survey_booleans(const Instruction& in, Block& block) {
  const std::int64_t count = in.uniform != 0 ? 1 : block.rows * *in.width;
  const auto* flags = reinterpret_cast<const bool*>(block.slots[in.args[0]]);
  if (count == 0 || std::memchr(flags, !flags[0], count) != nullptr) {
    block.finding = Finding::unknown;
  } else {
    block.finding = flags[0] ? Finding::all_true : Finding::all_false;
  }
}

void find_closed_runs(std::vector<Turn>& turns) {
  for (auto turn = turns.end(); turn != turns.begin();) {
    auto next = turn--;
    while (next != turns.end() && (turn->gate.unless & ~next->gate.unless).none())
      next += next->closed_together;
    turn->closed_together = static_cast<int>(next - turn);
  }
}

void run_turns(const Instruction& instruction, Block& block) {
  Outcomes found;
  const auto& turns = *static_cast<const std::vector<Turn>*>(instruction.task);
  for (auto turn = turns.begin(), end = turns.end(); turn != end;) {
    const Gate& gate = turn->gate;
    if ((found & gate.unless).any()) {
      turn += turn->closed_together;
      continue;
    }
    if (gate.only_if.none() || (found & gate.only_if).any())
      turn->instruction->run(*turn->instruction, block);
    if (turn->surveys >= 0 && block.finding != Finding::unknown)
      found |= always(turn->surveys, block.finding == Finding::all_true);
    ++turn;
  }
}

}  // namespace variate::cpu
