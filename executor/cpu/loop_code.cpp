#include "variate/executor/cpu/loop_code.h"

#include <unordered_map>

#include "variate/executor/cpu/arena.h"
#include "variate/executor/row_split.h"
#include "variate/ops/kinds.h"

namespace variate::cpu {
namespace {

void run_task(const Instruction& instruction, Block& block) {
  static_cast<const Task*>(instruction.task)->run(instruction, static_cast<Frame&>(block));
}

class Assembler {
 public:
  Assembler(LoopCode& code, const Step& step, const Context& context)
      : code_(code), step_(step), context_(context), plan_(context.plan) {}

  void assemble() {
    std::size_t operand_count = 0;
    for (const Member& member : step_.members) {
      const Value& value = plan_.values[member.value];
      operand_count += value.operands.size();
      for (std::size_t i = 0; i < value.operands.size(); ++i) {
        if (member.is_local[i]) ++locals_[value.operands[i]].uses_left;
      }
    }
    // `counts` points into these.
    for (auto* list : {&code_.prologue, &code_.body}) list->reserve(step_.members.size());
    code_.reads.reserve(operand_count);
    code_.writes.reserve(step_.members.size());
    code_.accumulators.reserve(step_.members.size());

    code_.block_rows = choose_block_rows();
    for (const Member& member : step_.members) emit(member);
    code_.register_bytes = lasting_.size() + passing_.size();
    for (RegisterSlot& slot : passing_slots_)
      code_.registers.push_back({slot.slot, lasting_.size() + slot.offset});
  }

 private:
  /// A value that this loop computes.
  struct Local {
    int slot = 0, uses_left = 0;
    /// Set if its register can be reused after the last use.
    Arena::Region region{};
  };

  Shape row_dims(const Shape& shape) const { return shape.squeezed().from(step_.rows.rank()); }
  std::int64_t block_bytes(const Shape& shape, std::int64_t element_bytes) const {
    return code_.block_rows * plan_.sizes.bound(row_dims(shape)) * element_bytes;
  }
  std::int64_t block_bytes(const Expr& value) const {
    return block_bytes(value.shape(), size_of(value.dtype()));
  }

  void keep_count(std::int64_t& value, const Shape& dims, std::int64_t factor) {
    value = dims.size() * factor;
    if (plan_.sizes.is_dynamic(dims)) code_.counts.push_back({&value, dims, factor});
  }

  std::int64_t choose_block_rows() const {
    std::int64_t widest = 1, preferred = 1;
    for (const Member& member : step_.members) {
      const Node& node = *plan_.values[member.value].node.node();
      widest = std::max(widest, plan_.sizes.bound(row_dims(visited_shape(node))));
      if (node.op.kind != Kind::check && !member.crosses_rows)
        widest = std::max(widest, plan_.sizes.bound(row_dims(node.type.shape)));
      if (node.op.kind != Kind::rows) continue;
      const std::int64_t own_rows = plan_.sizes.bound(splittable_dims(node).from(step_.rows.rank()));
      const std::int64_t wanted =
          static_cast<const RowsOp&>(node.op).preferred_rows(arg_types(node), node.attrs);
      preferred = std::max(preferred, wanted / std::max<std::int64_t>(1, own_rows));
    }
    // A multiple of the SIMD width, where rows are short enough, leaves no lane empty.
    constexpr std::int64_t lanes = 16;
    const std::int64_t fitting = block_elements / widest;
    const std::int64_t rows = fitting >= lanes / 2 ? (fitting + lanes / 2) / lanes * lanes : fitting;
    return std::max<std::int64_t>(1, std::min(std::max(rows, preferred), plan_.sizes.bound(step_.rows)));
  }

  int add_window(std::vector<WindowSlot>& windows, ValueId id, const Expr& view) {
    // Rows ops keep within their rows, and may have rows too long for a register.
    const bool is_exact =
        step_.members.size() == 1 && plan_.values[step_.members[0].value].kind() == Kind::rows;
    const std::int64_t staging = is_exact ? -1 : lasting_.take(block_bytes(view)).offset;
    WindowSlot& window = windows.emplace_back(WindowSlot{code_.slot_count++, &context_.buffers[id], staging});
    keep_count(window.row_bytes, row_dims(view.shape()), size_of(view.dtype()));
    return window.slot;
  }

  int add_whole(ValueId id) {
    const auto [known, is_new] = wholes_.try_emplace(id, code_.slot_count);
    if (is_new) code_.wholes.push_back({code_.slot_count++, &context_.buffers[id]});
    return known->second;
  }

  /// With one row and room to overrun, a window would never move.
  bool needs_window(ValueId id) const {
    return !step_.rows.empty() || context_.buffers[id].padding < overrun_bytes;
  }

  int operand_slot(const Member& member, std::size_t i) {
    const Value& value = plan_.values[member.value];
    const ValueId id = value.operands[i];
    if (member.is_local[i]) return locals_.at(id).slot;
    if (!follows_rows(*value.node.node(), i) || !needs_window(id)) return add_whole(id);
    const auto known = windows_.find(id);
    return known != windows_.end() ? known->second
                                   : windows_[id] = add_window(code_.reads, id, value.node->args[i]);
  }

  int add_register(const Arena::Region& region) {
    passing_slots_.push_back({code_.slot_count, region.offset});
    return code_.slot_count++;
  }

  int result_slot(const Member& member) {
    const Expr& node = plan_.values[member.value].node;
    Local& local = locals_[member.value];
    if (member.stored) {
      return local.slot = needs_window(member.value) ? add_window(code_.writes, member.value, node)
                                                     : add_whole(member.value);
    }
    if (member.invariant) {
      code_.registers.push_back({code_.slot_count, lasting_.take(block_bytes(node)).offset});
      return local.slot = code_.slot_count++;
    }
    local.region = passing_.take(block_bytes(node));
    return local.slot = add_register(local.region);
  }

  /// Frees the registers of the operands for which this was the last use, if `chosen(dtype)`.
  template <class Choose>
  void release_operands(const Member& member, Choose chosen) {
    const Value& value = plan_.values[member.value];
    for (std::size_t i = 0; i < value.operands.size(); ++i) {
      if (!member.is_local[i] || !chosen(value.node->args[i].dtype())) continue;
      Local& local = locals_.at(value.operands[i]);
      if (--local.uses_left == 0 && local.region.offset >= 0) passing_.give_back(local.region);
    }
  }

  int add_accumulator(ValueId id, const Node& node) {
    const Combine combine = static_cast<const StridedOp&>(node.op).combine;
    Accumulator& accumulator = code_.accumulators.emplace_back(
        Accumulator{code_.slot_count++, &context_.buffers[id],
                    context_.target.kernels->reduction(combine, node.type.dtype), code_.totals_bytes});
    keep_count(accumulator.count, node.type.shape, 1);
    code_.totals_bytes += plan_.sizes.bound(node.type.shape) * std::int64_t{sizeof(double)};
    return accumulator.slot;
  }

  void emit(const Member& member) {
    const Value& value = plan_.values[member.value];
    const Node& node = *value.node.node();
    Instruction& instruction = (member.invariant ? code_.prologue : code_.body).emplace_back();
    keep_count(instruction.width, row_dims(visited_shape(node)), 1);
    std::vector<int> operands;
    for (std::size_t i = 0; i < value.operands.size(); ++i) {
      operands.push_back(operand_slot(member, i));
      if (i >= std::size(instruction.args)) continue;
      instruction.args[i] = operands.back();
      if (!is_streamed(node, i)) instruction.uniform |= 1U << i;
    }

    // An elementwise op may overwrite an operand of its own dtype, which keeps the block's footprint small.
    const auto in_place = [&](DType dtype) {
      return value.kind() == Kind::elementwise && dtype == node.type.dtype;
    };
    release_operands(member, in_place);
    if (value.kind() != Kind::check && !member.crosses_rows) instruction.out = result_slot(member);
    if (value.kind() == Kind::elementwise) {
      instruction.run = context_.target.kernels->elementwise(node.op.name().c_str(), node.args.back().dtype(),
                                                             instruction.uniform);
    } else {
      attach_task(instruction, member, std::move(operands));
    }
    release_operands(member, [&](DType dtype) { return !in_place(dtype); });
  }

  void attach_task(Instruction& instruction, const Member& member, std::vector<int> operands) {
    const Node& node = *plan_.values[member.value].node.node();
    int totals = -1;
    if (member.crosses_rows) {
      totals = add_accumulator(member.value, node);
    } else if (node.op.kind == Kind::accumulate && !reduces_runs(node)) {
      const Arena::Region region = passing_.take(block_bytes(node.type.shape, sizeof(double)));
      totals = add_register(region);
      passing_.give_back(region);
    }
    const int spare_slots = code_.slot_count;
    if (node.op.kind == Kind::rows) code_.slot_count += static_cast<int>(operands.size());
    Task* task =
        code_.tasks
            .emplace_back(make_task({member.value, node, member, step_.rows.rank(), *context_.target.kernels,
                                     std::move(operands), spare_slots, totals}))
            .get();
    task->resize({});
    const auto is_dynamic = [&](const Expr& arg) { return plan_.sizes.is_dynamic(arg.shape()); };
    if (plan_.sizes.is_dynamic(node.type.shape) || std::ranges::any_of(node.args, is_dynamic))
      code_.resized_tasks.push_back(task);
    if (node.op.kind == Kind::draw) code_.draws.push_back(task);
    instruction.run = run_task;
    instruction.task = task;
  }

  LoopCode& code_;
  const Step& step_;
  const Context& context_;
  const Plan& plan_;
  /// Registers that hold one value all through a block, and those that pass from value to value.
  Arena lasting_, passing_;
  std::vector<RegisterSlot> passing_slots_;
  std::unordered_map<ValueId, Local> locals_;
  std::unordered_map<ValueId, int> wholes_, windows_;
};

/// In additions of one SIMD register.
double cost_per_element(const Node& node) {
  switch (node.op.kind) {
    case Kind::elementwise: return static_cast<const ElementwiseOp&>(node.op).cost;
    case Kind::draw: return static_cast<const DrawOp&>(node.op).cost;
    case Kind::rows:
      return static_cast<double>(static_cast<const RowsOp&>(node.op).cost(arg_types(node), node.attrs));
    case Kind::check: return 0.2;
    default: return node.op.operand_count(node) > 1 ? 10 : 2;
  }
}

}  // namespace

LoopCode::LoopCode(const Step& step, const Context& context) { Assembler(*this, step, context).assemble(); }

void LoopCode::resize(const Sizes& sizes) {
  for (const Count& count : counts) {
    *count.value = count.factor;
    for (const std::int64_t dim : count.dims) *count.value *= sizes(dim);
  }
  for (Task* task : resized_tasks) task->resize(sizes);
}

double estimate_time(const Step& step, const Plan& plan) {
  constexpr double nanoseconds_per_byte = 0.012;
  double time = 0;
  for (const Member& member : step.members) {
    const Node& node = *plan.values[member.value].node.node();
    const auto bytes = static_cast<double>(std::max<std::int64_t>(4, size_of(node.type.dtype)));
    time += nanoseconds_per_byte * bytes * cost_per_element(node) *
            static_cast<double>(plan.sizes.bound(visited_shape(node)));
  }
  return time;
}

}  // namespace variate::cpu
