#pragma once
// A plan as CUDA source. Making it needs no GPU.
//
// Every kernel takes one table of 64-bit words, which holds the addresses, the dynamic sizes and the draws'
// keys. So neither the source nor a recorded graph changes with them.

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "variate/executor/plan.h"
#include "variate/ops/draw_op.h"

namespace variate::cuda {

/// Numbers the tensors in memory: the plan's values, then the outputs that are copies of one.
using BufferId = int;
/// A place in the memory that a step has to itself while it runs.
struct Temporary {
  std::int64_t offset;
};
using Number = std::function<std::int64_t(const Sizes&)>;
/// A word of the table.
using Argument = std::variant<BufferId, Temporary, DrawKey, Number>;

struct Launch {
  std::string kernel;
  /// The grid's two dimensions. They hold for every size that the plan serves.
  std::int64_t blocks, parts = 1;
};

struct StepCode {
  /// None for a while loop.
  std::vector<Launch> launches{};
  /// How the fused loop's kernel divides its rows.
  std::int64_t tile_rows = 1, blocks = 1;
};

struct DeviceCode {
  std::string source;
  std::vector<Argument> arguments;
  /// One for each of the plan's steps, and a last that copies outputs.
  std::vector<StepCode> steps;
  std::vector<BufferId> outputs;
  /// The values that kernels note faults of, by the number that they use.
  std::vector<ValueId> fault_sites;
  std::int64_t temporary_bytes = 0;
};

/// The shared plan, with its steps cut around the members that need the whole GPU.
Plan make_device_plan(const Subgraph& graph, std::span<const Shape> input_shapes);

/// Only numbers and the names of built-in ops enter the source.
DeviceCode generate(const Plan& plan);

}  // namespace variate::cuda
