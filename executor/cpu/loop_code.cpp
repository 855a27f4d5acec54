#include "variate/executor/cpu/loop_code.h"

#include <cmath>

#include "variate/core/storage.h"
#include "variate/executor/cpu/slots.h"
#include "variate/executor/cpu/work_split.h"

namespace variate::cpu {
namespace {

void run_task(const Instruction& instruction, Block& block) {
  static_cast<const Task*>(instruction.task)->run(instruction, static_cast<Frame&>(block));
}

/// Asks for a piece of a window's next block. Otherwise memory would idle while a block goes through the
/// kernels.
void prefetch_piece(const Instruction& instruction, Block& block) {
  const auto& window = *static_cast<const WindowSlot*>(instruction.task);
  const std::byte* next = window.buffer->data + (block.first_row + block.rows) * window.row_bytes;
#pragma GCC unroll 4
  for (std::int64_t line = instruction.args[0]; line < instruction.args[1]; ++line)
    __builtin_prefetch(next + line * cache_line);
}

class Assembler {
 public:
  Assembler(LoopCode& code, const Step& step, const Context& context)
      : code_(code),
        step_(step),
        plan_(context.plan),
        kernels_(*context.target.kernels),
        slots_(code, step, context) {}

  void assemble() {
    // The kept counts point into these, so they must not move.
    code_.prologue.reserve(step_.members.size());
    code_.body.reserve(step_.members.size());
    for (auto member = step_.members.begin(); member != step_.members.end(); ++member) {
      if (plan_.values[member->value].kind() != Kind::elementwise) {
        add_task(*member);
      } else if (member + 1 != step_.members.end() && add_pair(member[0], member[1])) {
        ++member;
      } else {
        add_elementwise(*member);
      }
    }
    slots_.finish();
    add_prefetches();
  }

 private:
  /// One operand of a member.
  using Use = std::pair<const Member*, std::size_t>;

  const Node& node_of(const Member& member) const { return *plan_.values[member.value].node.node(); }

  Instruction& add_instruction(const Member& member, const std::vector<Use>& uses) {
    Instruction& instruction = (member.invariant ? code_.prologue : code_.body).emplace_back();
    slots_.keep_count(instruction.width, slots_.row_dims(visited_shape(node_of(member))), 1);
    instruction.uniform = uniform_pattern(uses);
    for (std::size_t i = 0; i < std::min(uses.size(), Instruction::max_args); ++i)
      instruction.args[i] = slots_.operand(*uses[i].first, uses[i].second);
    return instruction;
  }

  static std::vector<Use> uses_of(const Member& member) {
    std::vector<Use> uses;
    for (std::size_t i = 0; i < member.is_local.size(); ++i) uses.emplace_back(&member, i);
    return uses;
  }

  unsigned uniform_pattern(const std::vector<Use>& uses) const {
    unsigned uniform = 0;
    for (std::size_t i = 0; i < std::min(uses.size(), Instruction::max_args); ++i) {
      if (!is_streamed(node_of(*uses[i].first), uses[i].second)) uniform |= 1U << i;
    }
    return uniform;
  }

  /// The result may overwrite an operand of its own dtype, which keeps the block's footprint small.
  void add_kernel(Instruction::Kernel kernel, const Member& member, const std::vector<Use>& uses) {
    Instruction& instruction = add_instruction(member, uses);
    instruction.run = kernel;
    const auto release = [&](bool in_place) {
      for (const auto& [user, i] : uses) {
        if ((node_of(*user).args[i].dtype() == node_of(member).type.dtype) == in_place)
          slots_.release(*user, i);
      }
    };
    release(true);
    instruction.out = slots_.result(member);
    release(false);
  }

  void add_elementwise(const Member& member) {
    const Node& node = node_of(member);
    const std::vector<Use> uses = uses_of(member);
    add_kernel(kernels_.elementwise(node.op.name().c_str(), node.args.back().dtype(), uniform_pattern(uses)),
               member, uses);
  }

  /// Runs two members as one, if the first serves only the second and there is a kernel for the pair.
  bool add_pair(const Member& inner, const Member& outer) {
    const std::vector<ValueId>& operands = plan_.values[outer.value].operands;
    const auto position = std::ranges::find(operands, inner.value) - operands.begin();
    const Type &type = node_of(outer).type, &inner_type = node_of(inner).type;
    if (position == std::ssize(operands) || inner.stored || slots_.uses_left(inner.value) != 1 ||
        !is_float(type.dtype) || inner_type.shape.size() != type.shape.size()) {
      return false;
    }
    std::vector<Use> uses = uses_of(inner);
    std::ranges::copy_if(uses_of(outer), std::back_inserter(uses),
                         [&](const Use& use) { return operands[use.second] != inner.value; });
    const OpPair ops{node_of(inner).op.name().c_str(), node_of(outer).op.name().c_str(),
                     static_cast<int>(position)};
    const Instruction::Kernel kernel = kernels_.pair(ops, type.dtype, uniform_pattern(uses));
    if (kernel != nullptr) add_kernel(kernel, outer, uses);
    return kernel != nullptr;
  }

  /// Spreads prefetches over the body, for windows that are too large to be in cache already.
  void add_prefetches() {
    // More lines at once than the processor can have in flight would stall it.
    constexpr int piece_lines = 16;
    constexpr std::int64_t cached_bytes = 256 << 10, max_block_bytes = 64 << 10;
    for (const auto* windows : {&code_.reads, &code_.writes}) {
      for (const WindowSlot& window : *windows) {
        const std::int64_t bytes = window.row_bytes * code_.block_rows;
        // With one kernel the stream never pauses, and the processor prefetches it well.
        if (code_.body.size() < 2 || bytes > max_block_bytes ||
            window.row_bytes * plan_.sizes.bound(step_.rows) <= cached_bytes)
          continue;
        const auto lines = static_cast<int>(divide_up(bytes, cache_line));
        for (int line = 0; line < lines; line += piece_lines) {
          code_.prefetches.push_back(
              {.run = prefetch_piece, .task = &window, .args = {line, std::min(lines, line + piece_lines)}});
        }
      }
    }
    interleave_prefetches();
  }

  /// Each instruction is preceded by its share of the prefetches, which goes by the elements that it handles.
  void interleave_prefetches() {
    const auto share = [](const Instruction& instruction) {
      return static_cast<double>(instruction.width) + 1;
    };
    double total = 0, passed = 0;
    for (const Instruction& instruction : code_.body) total += share(instruction);
    std::size_t next = 0;
    for (const Instruction& instruction : code_.body) {
      passed += share(instruction);
      const auto due =
          static_cast<std::size_t>(std::ceil(passed / total * static_cast<double>(code_.prefetches.size())));
      for (; next < due; ++next) code_.sequence.push_back(&code_.prefetches[next]);
      code_.sequence.push_back(&instruction);
    }
  }

  void add_task(const Member& member) {
    const Node& node = node_of(member);
    Instruction& instruction = add_instruction(member, uses_of(member));
    std::vector<int> operands;
    for (std::size_t i = 0; i < member.is_local.size(); ++i) operands.push_back(slots_.operand(member, i));
    if (node.op.kind != Kind::check && !member.crosses_rows) instruction.out = slots_.result(member);
    const bool has_totals = member.crosses_rows || totals_of(node, member, step_.rows.rank()) == Totals::wide;
    const int totals = has_totals ? slots_.totals(member) : -1;
    const int spare = slots_.spare(node.op.kind == Kind::rows ? operands.size() : 0);
    for (std::size_t i = 0; i < operands.size(); ++i) slots_.release(member, i);

    Task* task = code_.tasks
                     .emplace_back(make_task({member.value, node, member, step_.rows.rank(), kernels_,
                                              std::move(operands), spare, totals}))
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
  const Plan& plan_;
  const Kernels& kernels_;
  Slots slots_;
};

}  // namespace

LoopCode::LoopCode(const Step& step, const Context& context)
    : block_rows(choose_block_rows(step, context.plan)) {
  Assembler(*this, step, context).assemble();
}

void LoopCode::resize(const Sizes& sizes) {
  for (const Count& count : counts) {
    *count.value = count.factor;
    for (const std::int64_t dim : count.dims) *count.value *= sizes(dim);
  }
  for (Task* task : resized_tasks) task->resize(sizes);
}

}  // namespace variate::cpu
