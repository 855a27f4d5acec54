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

/// How a read gets its part of a block.
enum class Reading {
  copied,
  /// Mostly the elements lie together in memory, and are used there. Users find them by its spare slot.
  borrowed,
  /// Mostly they are those of the last block, and are still in its register. Its two spare slots say whence
  /// they came, or are null, and how far they reach.
  kept,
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
  /// The first of some slots for its own use. A rows op has one for each operand.
  int spare_slots = -1;
  /// The slot of its totals, if they are wide or cross rows. Otherwise -1.
  int totals = -1;
  Reading reading = Reading::copied;

  /// The elements in one row of a tensor of this shape, given the sizes that the plan was made at.
  std::int64_t width(const Shape& planned, const Sizes& sizes) const {
    std::int64_t elements = 1;
    int seen = 0;
    for (const std::int64_t dim : planned) {
      if (dim != 1 && ++seen > row_rank) elements *= sizes(dim);
    }
    return elements;
  }
};

/// The dimensions that some costly setting depends on. Most changes of size, such as a batch's, leave them
/// be.
class SizeWatch {
 public:
  void add(const Shape& planned);
  /// Unit dimensions do not count as the first.
  void add_all_but_first(const Shape& planned);
  /// Whether any differs from the last call, or from the plan.
  bool sees_change(const Sizes& sizes);

 private:
  struct Dim {
    std::int64_t planned, last;
  };
  std::vector<Dim> dims_;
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

Reading reading_of(const Node& node, const Member& member, const Step& step, std::int64_t block_rows);

std::unique_ptr<Task> make_task(TaskSite site);
std::unique_ptr<Task> make_strided_task(TaskSite site);

}  // namespace variate::cpu
