#pragma once
// Where the members of a loop find their operands and put their results.

#include <unordered_map>

#include "variate/executor/arena.h"
#include "variate/executor/cpu/kernels.h"
#include "variate/executor/cpu/loop_code.h"

namespace variate::cpu {

/// Hands out a loop's slots, and assigns registers to values by liveness.
class Slots {
 public:
  Slots(LoopCode& code, const Step& step, const Context& context);

  /// The dimensions within one row.
  Shape row_dims(const Shape& shape) const { return shape.squeezed().from(step_.rows.rank()); }
  /// Sets `value` to the product of `dims` and `factor`, now and whenever the sizes change.
  void keep_count(std::int64_t& value, const Shape& dims, std::int64_t factor);

  int operand(const Member& member, std::size_t index);
  int result(const Member& member);
  /// The totals of an accumulation, which last for this one member unless it crosses rows.
  int totals(const Member& member);
  /// The first of `count` consecutive slots.
  int spare(std::size_t count);

  /// How many operands of members still to come are this value.
  int uses_left(ValueId id) { return locals_[id].uses_left; }
  /// Counts a use. After a value's last, its register is free for the next result.
  void release(const Member& member, std::size_t index);

  /// Fixes the registers' places, once every member has its slots.
  void finish();

 private:
  /// A value that this loop computes.
  struct Local {
    int slot = 0, uses_left = 0;
    /// Set if its register can be reused after the last use.
    Arena::Region region{};
  };

  std::int64_t block_bytes(const Shape& shape, std::int64_t element_bytes) const;
  bool needs_window(ValueId id) const;
  int add_window(std::vector<WindowSlot>& windows, ValueId id, const Expr& view);
  int add_whole(ValueId id);
  int add_register(const Arena::Region& region);

  LoopCode& code_;
  const Step& step_;
  const Context& context_;
  /// Registers that hold one value all through a block, and those that pass from value to value.
  Arena lasting_{overrun_bytes}, passing_{overrun_bytes};
  std::vector<RegisterSlot> passing_slots_;
  std::unordered_map<ValueId, Local> locals_;
  std::unordered_map<ValueId, int> wholes_, windows_;
};

}  // namespace variate::cpu
