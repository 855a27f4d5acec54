#pragma once
// A fused loop as a flat program over slots.

#include <list>
#include <memory>
#include <set>
#include <vector>

#include "variate/executor/cpu/chain.h"
#include "variate/executor/cpu/stage.h"
#include "variate/executor/cpu/task.h"
#include "variate/executor/cpu/totals.h"
#include "variate/executor/cpu/turns.h"

namespace variate::cpu {

/// A slot that points at one of the thread's registers, which holds a value's part of a block.
struct RegisterSlot {
  int slot;
  std::int64_t offset;
};

/// A slot that points at a whole value in memory.
struct WholeSlot {
  int slot;
  const Buffer* buffer;
};

/// A slot that moves along a value in memory. Where a kernel's overrun would leave the memory, or enter
/// another thread's part, it points at the `staging` register instead, and the rows are copied.
struct WindowSlot {
  std::int64_t row_bytes() const { return *width * element_bytes; }

  int slot;
  const Buffer* buffer;
  int element_bytes;
  const std::int64_t* width;
  /// Negative if no kernel overruns it.
  std::int64_t staging = -1;
};

struct LoopCode {
  LoopCode(const Step& step, const Context& context);
  void resize(const Sizes& sizes);

  std::int64_t block_rows = 1;
  /// Run once by each thread, and then once for each block.
  std::vector<Instruction> prologue, body;
  /// Prefetches, surveys of conditions, and stand-ins for what a block skips.
  std::list<Instruction> aids;
  /// The body and the aids, in order.
  std::vector<Turn> turns;
  /// What a block runs: the turns' instructions, or one that takes only the turns that are due.
  std::vector<const Instruction*> sequence;
  std::vector<Chain> chains;
  std::vector<std::unique_ptr<Task>> tasks;
  std::vector<Task*> draws, resized_tasks;

  int slot_count = 1;
  std::vector<RegisterSlot> registers;
  std::vector<WholeSlot> wholes;
  std::vector<WindowSlot> reads, writes;
  /// Where each block's `ahead` starts.
  std::vector<int> ahead{0};
  std::vector<TotalsSlot> totals;
  /// For one thread.
  std::int64_t register_bytes = 0;

  /// What the instructions and the windows point at.
  std::set<std::int64_t> fixed_widths;
  struct DynamicWidth {
    Shape dims;
    std::int64_t elements;
  };
  std::list<DynamicWidth> dynamic_widths;
};

}  // namespace variate::cpu
