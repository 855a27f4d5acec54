#pragma once
// Where the members of a loop find their operands and put their results.

#include <tsl/robin_map.h>

#include "variate/executor/arena.h"
#include "variate/executor/cpu/kernels.h"
#include "variate/executor/cpu/loop_code.h"
#include "variate/executor/cpu/members.h"

namespace variate::cpu {

/// Hands out a loop's slots, and assigns registers to values by liveness.
class Slots {
 public:
  Slots(LoopCode& code, const Step& step, const Context& context);

  /// The elements in a row of `shape`, now and whenever the sizes change.
  const std::int64_t* width(const Shape& shape);

  int operand(const Member& member, std::size_t index);
  /// A register that `lasts` is never given to another value.
  int result(const Member& member, bool lasts = false);
  /// From now on, users find the member's result by this slot.
  void redirect(const Member& member, int slot) { local(member).slot = slot; }
  /// If the member's result goes to memory and nothing else uses this operand, has the operand computed
  /// there. Returns whether it will be. Later members must ask first, and all before any result is placed.
  bool compute_in_result(const Member& member, std::size_t index);
  /// If this operand is in a register and has other uses to come, keeps it there as long as the member's
  /// result, which may then be a mere pointer to it. Returns whether it does.
  bool hold_for_result(const Member& member, std::size_t index);
  /// The totals of an accumulation, which last for this one member unless it crosses rows.
  int totals(const Member& member);
  /// The first of `count` consecutive slots.
  int spare(std::size_t count);

  /// Counts a use. After a value's last, its register is free for the next result.
  void release(const Member& member, std::size_t index);

  /// Counts a use of this member's result by the kernel that computes it, which is never the last.
  void pass_within_kernel(const Member& member) { --local(member).uses_left; }

  /// Fixes the registers' places, once every member has its slots.
  void finish();

 private:
  /// A value that this loop computes.
  struct Local {
    int slot = 0, uses_left = 0;
    /// Set if its register can be reused after the last use.
    Arena::Region region{};
    /// The stored member in whose place it is computed, if any.
    const Member* heir = nullptr;
    /// The operand that lives as long as it does, if any.
    Local* held = nullptr;
  };

  std::int64_t block_bytes(const Shape& shape, std::int64_t element_bytes) const;
  Local& local(const Member& member) { return locals_[step_.position(member)]; }
  Local& local_operand(const Member& member, std::size_t index) { return locals_[member.sources[index]]; }
  Local* lanewise_operand(const Member& member, std::size_t index);
  bool needs_window(ValueId id) const;
  void add_window(std::vector<WindowSlot>& windows, ValueId id, const Expr& view);
  void allow_overrun(WindowSlot& window, const Expr& view);
  int add_whole(ValueId id);
  int add_register(const Arena::Region& region);

  LoopCode& code_;
  const Step& step_;
  const Context& context_;
  /// Registers that hold one value all through a block, and those that pass from value to value.
  Arena lasting_{overrun_bytes}, passing_{overrun_bytes};
  std::vector<RegisterSlot> passing_slots_;
  /// For each member.
  std::vector<Local> locals_;
  /// The slots of values in memory, and the places of their windows among the reads.
  tsl::robin_map<ValueId, int> wholes_, windows_;
};

}  // namespace variate::cpu
