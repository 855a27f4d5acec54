#include "variate/executor/machine.h"

#include <chrono>

namespace variate {

void Machine::time_steps(Profile& profile, double seconds,
                         const std::function<void(std::size_t)>& run_step) const {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point end =
      Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
  int runs = 0;
  for (; runs == 0 || Clock::now() < end; ++runs) {
    for (std::size_t step = 0; step < plan_.steps.size(); ++step) {
      const Clock::time_point start = Clock::now();
      run_step(step);
      profile.steps[step].seconds += std::chrono::duration<double>(Clock::now() - start).count();
    }
  }
  for (std::size_t step = 0; step < plan_.steps.size(); ++step) {
    profile.steps[step].seconds /= runs;
    profile.steps[step].ops = describe(plan_, plan_.steps[step], sizes_);
  }
}

std::vector<std::vector<ValueId>> last_reads(const Plan& plan) {
  std::vector<std::vector<ValueId>> ending(plan.steps.size());
  std::vector<bool> seen(plan.values.size());
  for (std::size_t step = plan.steps.size(); step-- > 0;) {
    for (const Member& member : plan.steps[step].members) {
      const std::vector<ValueId>& operands = plan.values[member.value].operands;
      for (std::size_t i = 0; i < operands.size(); ++i) {
        if (member.is_local(i) || seen[operands[i]]) continue;
        seen[operands[i]] = true;
        ending[step].push_back(operands[i]);
      }
    }
  }
  return ending;
}

}  // namespace variate
