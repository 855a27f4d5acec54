#include "variate/executor/cpu/slots.h"

#include "variate/executor/row_split.h"

namespace variate::cpu {

Slots::Slots(LoopCode& code, const Step& step, const Context& context)
    : code_(code), step_(step), context_(context) {
  std::size_t operand_count = 0;
  for (const Member& member : step.members) {
    const std::vector<ValueId>& operands = context.plan.values[member.value].operands;
    operand_count += operands.size();
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (member.is_local[i]) ++locals_[operands[i]].uses_left;
    }
  }
  // The kept counts point into these, so they must not move.
  code.reads.reserve(operand_count);
  code.writes.reserve(step.members.size());
}

void Slots::keep_count(std::int64_t& value, const Shape& dims, std::int64_t factor) {
  value = dims.size() * factor;
  if (context_.plan.sizes.is_dynamic(dims)) code_.counts.push_back({&value, dims, factor});
}

std::int64_t Slots::block_bytes(const Shape& shape, std::int64_t element_bytes) const {
  return code_.block_rows * context_.plan.sizes.bound(row_dims(shape)) * element_bytes;
}

/// With one row and room to overrun, a window would never move.
bool Slots::needs_window(ValueId id) const {
  return !step_.rows.empty() || context_.buffers[id].padding < overrun_bytes;
}

int Slots::add_window(std::vector<WindowSlot>& windows, ValueId id, const Expr& view) {
  // Rows ops keep within their rows, and may have rows too long for a register.
  const bool is_exact =
      step_.members.size() == 1 && context_.plan.values[step_.members[0].value].kind() == Kind::rows;
  const std::int64_t staging =
      is_exact ? -1 : lasting_.take(block_bytes(view.shape(), size_of(view.dtype()))).offset;
  WindowSlot& window = windows.emplace_back(WindowSlot{spare(1), &context_.buffers[id], staging});
  keep_count(window.row_bytes, row_dims(view.shape()), size_of(view.dtype()));
  return window.slot;
}

int Slots::add_whole(ValueId id) {
  const auto [known, is_new] = wholes_.try_emplace(id, code_.slot_count);
  if (is_new) code_.wholes.push_back({spare(1), &context_.buffers[id]});
  return known->second;
}

int Slots::add_register(const Arena::Region& region) {
  return passing_slots_.emplace_back(RegisterSlot{spare(1), region.offset}).slot;
}

int Slots::spare(std::size_t count) {
  return std::exchange(code_.slot_count, code_.slot_count + static_cast<int>(count));
}

int Slots::operand(const Member& member, std::size_t index) {
  const Value& value = context_.plan.values[member.value];
  const ValueId id = value.operands[index];
  if (member.is_local[index]) return locals_.at(id).slot;
  if (!follows_rows(*value.node.node(), index) || !needs_window(id)) return add_whole(id);
  const auto known = windows_.find(id);
  return known != windows_.end() ? known->second
                                 : windows_[id] = add_window(code_.reads, id, value.node->args[index]);
}

int Slots::result(const Member& member) {
  const ValueId id = member.value;
  const Expr& node = context_.plan.values[id].node;
  const std::int64_t bytes = block_bytes(node.shape(), size_of(node.dtype()));
  Local& local = locals_[id];
  if (member.stored) {
    local.slot = needs_window(id) ? add_window(code_.writes, id, node) : add_whole(id);
  } else if (member.invariant) {
    local.slot = code_.registers.emplace_back(RegisterSlot{spare(1), lasting_.take(bytes).offset}).slot;
  } else {
    local.region = passing_.take(bytes);
    local.slot = add_register(local.region);
  }
  return local.slot;
}

int Slots::totals(const Member& member) {
  const Expr& node = context_.plan.values[member.value].node;
  if (!member.crosses_rows) {
    const Arena::Region region = passing_.take(block_bytes(node.shape(), total_bytes));
    passing_.give_back(region);
    return add_register(region);
  }
  return code_.totals.emplace_back(TotalsSlot{spare(1), &member}).slot;
}

void Slots::release(const Member& member, std::size_t index) {
  if (!member.is_local[index]) return;
  Local& local = locals_.at(context_.plan.values[member.value].operands[index]);
  if (--local.uses_left == 0 && local.region.offset >= 0) passing_.give_back(local.region);
}

void Slots::finish() {
  code_.register_bytes = lasting_.size() + passing_.size();
  for (const RegisterSlot& slot : passing_slots_)
    code_.registers.push_back({slot.slot, lasting_.size() + slot.offset});
}

}  // namespace variate::cpu
