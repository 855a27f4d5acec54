#pragma once
// The code for each RowsOp, found by its name.

#include "variate/executor/cuda/code_block.h"

namespace variate::cuda {

/// Where the code stands: its block, and the names of the tensors there.
struct RowSite {
  CodeBlock& block;
  ValueId id;
  const Node& node;
  std::vector<std::string> operands;
};

/// Whether teams of threads compute it. Otherwise a thread can compute any element alone. Throws for an op
/// that has no code.
bool needs_teams(const Node& node);

/// Statements that define `name` as element i of the result.
std::string write_row_element(const RowSite& site, const std::string& name);

struct Teamwork {
  /// The independent pieces of work. The op's rows come first.
  Shape units;
  int team_size;
};
Teamwork teamwork(const Node& node, const SizeRules& sizes);

/// The call that computes a Range of units into `out`.
std::string write_team_call(const RowSite& site, const std::string& units, const std::string& out);

}  // namespace variate::cuda
