#include "variate/executor/machine.h"

namespace variate {

std::vector<std::vector<ValueId>> last_reads(const Plan& plan) {
  std::vector<std::vector<ValueId>> ending(plan.steps.size());
  std::vector<bool> seen(plan.values.size());
  for (std::size_t step = plan.steps.size(); step-- > 0;) {
    for (const Member& member : plan.steps[step].members) {
      const std::vector<ValueId>& operands = plan.values[member.value].operands;
      for (std::size_t i = 0; i < operands.size(); ++i) {
        if (member.is_local[i] || seen[operands[i]]) continue;
        seen[operands[i]] = true;
        ending[step].push_back(operands[i]);
      }
    }
  }
  return ending;
}

}  // namespace variate
