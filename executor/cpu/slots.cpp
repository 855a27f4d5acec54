#include "variate/executor/cpu/slots.h"

#include "variate/executor/row_split.h"

namespace variate::cpu {

Slots::Slots(LoopCode& code, const Step& step, const Context& context)
    : code_(code), step_(step), context_(context), locals_(step.members.size()) {
  for (const Member& member : step.members) {
    for (std::size_t i = 0; i < member.sources.size(); ++i) {
      if (member.is_local(i)) ++local_operand(member, i).uses_left;
    }
  }
}

const std::int64_t* Slots::width(const Shape& shape) {
  const Shape dims = row_dims(shape, step_);
  if (!context_.plan.sizes.is_dynamic(dims)) return &*code_.fixed_widths.insert(dims.size()).first;
  std::list<LoopCode::DynamicWidth>& widths = code_.dynamic_widths;
  auto known = std::ranges::find(widths, dims, &LoopCode::DynamicWidth::dims);
  if (known == widths.end()) known = widths.insert(known, {dims, dims.size()});
  return &known->elements;
}

std::int64_t Slots::block_bytes(const Shape& shape, std::int64_t element_bytes) const {
  return code_.block_rows * row_bound(shape, step_, context_.plan) * element_bytes;
}

/// Null unless an elementwise member computes it, for this loop alone.
Slots::Local* Slots::lanewise_operand(const Member& member, std::size_t index) {
  const ValueId id = context_.plan.values[member.value].operands[index];
  if (!member.is_local(index) || context_.plan.values[id].kind() != Kind::elementwise) return nullptr;
  return step_.members[member.sources[index]].stored ? nullptr : &local_operand(member, index);
}

bool Slots::compute_in_result(const Member& member, std::size_t index) {
  Local* operand = lanewise_operand(member, index);
  const Member* heir = member.stored ? &member : local(member).heir;
  if (operand == nullptr || operand->uses_left > 1 || heir == nullptr) return false;
  operand->heir = heir;
  return true;
}

bool Slots::hold_for_result(const Member& member, std::size_t index) {
  Local *operand = lanewise_operand(member, index), &own = local(member);
  if (operand == nullptr || operand->uses_left == 1 || member.stored || own.heir != nullptr) return false;
  own.held = operand;
  ++operand->uses_left;
  return true;
}

/// With one row and room to overrun, a window would never move.
bool Slots::needs_window(ValueId id) const {
  return !step_.rows.empty() || context_.buffers[id].padding < overrun_bytes;
}

void Slots::add_window(std::vector<WindowSlot>& windows, ValueId id, const Expr& view) {
  windows.push_back(
      {spare(1), &context_.buffers[id], static_cast<int>(size_of(view.dtype())), width(view.shape())});
}

void Slots::allow_overrun(WindowSlot& window, const Expr& view) {
  if (window.staging < 0)
    window.staging = lasting_.take(block_bytes(view.shape(), size_of(view.dtype()))).offset;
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
  if (member.is_local(index)) return local_operand(member, index).slot;
  if (!follows_rows(*value.node.node(), index) || !needs_window(id)) return add_whole(id);
  const auto [known, is_new] = windows_.try_emplace(id, static_cast<int>(code_.reads.size()));
  if (is_new) add_window(code_.reads, id, value.node->args[index]);
  WindowSlot& window = code_.reads[known->second];
  // Rows ops keep within their rows.
  if (value.kind() != Kind::rows) allow_overrun(window, value.node->args[index]);
  return window.slot;
}

int Slots::result(const Member& member, bool lasts) {
  const ValueId id = member.value;
  const Expr& node = context_.plan.values[id].node;
  const std::int64_t bytes = block_bytes(node.shape(), size_of(node.dtype()));
  Local& own = local(member);
  if (own.slot != 0) return own.slot;  // an operand is there already
  if (own.heir != nullptr) {
    own.slot = result(*own.heir);
  } else if (member.stored && needs_window(id)) {
    add_window(code_.writes, id, node);
    if (node->op.kind != Kind::rows || own.uses_left > 0) allow_overrun(code_.writes.back(), node);
    own.slot = code_.writes.back().slot;
  } else if (member.stored) {
    own.slot = add_whole(id);
  } else if (member.invariant || lasts) {
    own.slot = code_.registers.emplace_back(RegisterSlot{spare(1), lasting_.take(bytes).offset}).slot;
  } else {
    own.region = passing_.take(bytes);
    own.slot = add_register(own.region);
  }
  return own.slot;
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
  if (!member.is_local(index)) return;
  Local* used = &local_operand(member, index);
  for (; used != nullptr && --used->uses_left == 0; used = used->held) {
    if (used->region.offset >= 0) passing_.give_back(used->region);
  }
}

void Slots::finish() {
  code_.register_bytes = lasting_.size() + passing_.size();
  for (const RegisterSlot& slot : passing_slots_)
    code_.registers.push_back({slot.slot, lasting_.size() + slot.offset});
}

}  // namespace variate::cpu
