#pragma once
// Instructions that a block runs or skips, by what its conditions have come to.

#include <bitset>
#include <vector>

#include "variate/executor/cpu/kernels.h"

namespace variate::cpu {

/// How many of a loop's conditions can be surveyed.
inline constexpr int max_conditions = 64;

/// A set of the things that a block can find: that a condition is false, or true, in all its elements.
using Outcomes = std::bitset<std::size_t{2} * max_conditions>;

inline Outcomes always(int condition, bool value) { return Outcomes().set(2 * condition + value); }

struct Gate {
  /// Any of these closes it.
  Outcomes unless{};
  /// If there are any, it is closed until one of them is found.
  Outcomes only_if{};
};

struct Turn {
  const Instruction* instruction;
  Gate gate{};
  /// If not negative, the instruction is a survey of this condition.
  int surveys = -1;
  /// How many turns from this one on are closed by all that is in its `unless`.
  int closed_together = 1;
};

/// The survey of a condition that is stored.
void survey_booleans(const Instruction& instruction, Block& block);

/// Sets each turn's `closed_together`.
void find_closed_runs(std::vector<Turn>& turns);

/// The kernel of an instruction whose task is a vector of turns.
void run_turns(const Instruction& instruction, Block& block);

}  // namespace variate::cpu
