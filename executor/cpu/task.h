#pragma once
// The members of a loop that need more than a kernel and slots.

#include <memory>

#include "variate/executor/cpu/kernels.h"
#include "variate/executor/fault.h"
#include "variate/ops/draw_op.h"

namespace variate::cpu {

/// A block, with what its thread keeps from one block to the next.
struct Frame : Block {
  Fault fault;
};

/// Where a member stands in its loop.
struct TaskSite {
  ValueId id;
  const Node& node;
  const Member& member;
  /// The number of dimensions that the loop runs over.
  int row_rank;
  const Kernels& kernels;
  /// The slots of its operands.
  std::vector<int> operands;
  /// The first of as many slots as it has operands, for its own use.
  int spare_slots;
  /// For an accumulation, the slot of its wide totals.
  int totals;

  /// The elements in one row of a tensor of this shape, given the sizes that the plan was made at.
  std::int64_t width(const Shape& planned, const Sizes& sizes) const {
    return sizes(planned.squeezed().from(row_rank)).size();
  }
};

class Task {
 public:
  explicit Task(TaskSite site) : site_(std::move(site)) {}
  virtual ~Task() = default;

  virtual void resize(const Sizes& /*sizes*/) {}
  virtual void start_run(const RunKey& /*key*/) {}
  /// Runs on several threads at once, each with a frame of its own.
  virtual void run(const Instruction& instruction, Frame& frame) const = 0;

 protected:
  TaskSite site_;
};

std::unique_ptr<Task> make_task(TaskSite site);
std::unique_ptr<Task> make_strided_task(TaskSite site);

/// Whether an accumulation just reduces consecutive runs of elements, and so needs no totals.
bool reduces_runs(const Node& node);

}  // namespace variate::cpu
