#include "variate/executor/cpu/loop_code.h"

#include <cstring>

#include "variate/executor/cpu/needs.h"
#include "variate/executor/cpu/prefetches.h"
#include "variate/executor/cpu/slots.h"
#include "variate/executor/cpu/work_split.h"
#include "variate/ops/identities.h"

namespace variate::cpu {
namespace {

void run_task(const Instruction& instruction, Block& block) {
  static_cast<const Task*>(instruction.task)->run(instruction, static_cast<Frame&>(block));
}

/// Copies an argument to the result, unless they share a register. `args[1]` is an element's size.
void pass_on(const Instruction& in, Block& block) {
  std::byte *to = block.slots[in.out], *from = block.slots[in.args[0]];
  if (to != from) std::memcpy(to, from, block.rows * in.width * in.args[1]);
}

void fill_with_zeros(const Instruction& in, Block& block) {
  std::memset(block.slots[in.out], 0, block.rows * in.width * in.args[1]);
}

class Assembler {
 public:
  Assembler(LoopCode& code, const Step& step, const Context& context)
      : code_(code),
        step_(step),
        plan_(context.plan),
        kernels_(*context.target.kernels),
        slots_(code, step, context),
        needs_(step, context.plan, code.block_rows) {}

  void assemble() {
    // The kept counts point into these, so they must not move.
    code_.prologue.reserve(step_.members.size());
    code_.body.reserve(step_.members.size());
    add_tests(nullptr);
    for (auto member = step_.members.begin(); member != step_.members.end(); ++member) {
      if (plan_.values[member->value].kind() != Kind::elementwise) {
        add_task(*member);
      } else if (member + 1 != step_.members.end() && add_pair(member[0], member[1])) {
        ++member;
      } else {
        add_elementwise(*member);
      }
      add_tests(&*member);
    }
    slots_.finish();
    add_prefetches(code_, plan_.sizes.bound(step_.rows));
    finish_sequence();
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
    if (!member.invariant) code_.turns.push_back({&instruction, {.unless = needs_.of(member).skipped()}});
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
    add_stand_ins(member, instruction);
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
        !is_float(type.dtype) || inner_type.shape.size() != type.shape.size() ||
        needs_.of(inner).skipped() != needs_.of(outer).skipped()) {
      return false;
    }
    std::vector<Use> uses = uses_of(inner);
    if (uniform_pattern(uses) == 1 && commutes(plan_.values[inner.value].node)) std::swap(uses[0], uses[1]);
    std::ranges::copy_if(uses_of(outer), std::back_inserter(uses),
                         [&](const Use& use) { return operands[use.second] != inner.value; });
    const OpPair ops{node_of(inner).op.name().c_str(), node_of(outer).op.name().c_str(),
                     static_cast<int>(position)};
    const Instruction::Kernel kernel = kernels_.pair(ops, type.dtype, uniform_pattern(uses));
    if (kernel != nullptr) add_kernel(kernel, outer, uses);
    return kernel != nullptr;
  }

  /// What takes the place of a kernel in the blocks that skip it.
  void add_stand_ins(const Member& member, const Instruction& skipped) {
    const Need& need = needs_.of(member);
    const Type& type = node_of(member).type;
    const auto add = [&](Instruction::Kernel kernel, int source, const Gate& gate) {
      Instruction& in = add_aid(type.shape, gate);
      in.run = kernel, in.out = skipped.out;
      in.args[0] = source, in.args[1] = static_cast<int>(size_of(type.dtype));
    };
    if (need.zero.any()) add(fill_with_zeros, 0, {.unless = need.unused, .only_if = need.zero});
    for (int i = 1; i < 3; ++i) {
      if (need.copies[i].any())
        add(pass_on, skipped.args[i], {.unless = need.idle(), .only_if = need.copies[i]});
    }
  }

  /// Tests the conditions that have just been computed, or with no member, those that are in memory.
  void add_tests(const Member* source) {
    for (const Condition& condition : needs_.conditions()) {
      if (condition.source != source) continue;
      const Node& user = node_of(*condition.user);
      Instruction& test =
          add_aid(user.type.shape, {.unless = source != nullptr ? needs_.of(*source).idle() : Outcomes()});
      test.args[0] = slots_.operand(*condition.user, condition.operand);
      test.uniform = is_streamed(user, condition.operand) ? 0 : 1;
      code_.turns.back().tests = condition.number;
    }
  }

  Instruction& add_aid(const Shape& shape, const Gate& gate) {
    Instruction& aid = code_.aids.emplace_back();
    slots_.keep_count(aid.width, slots_.row_dims(shape), 1);
    code_.turns.push_back({&aid, gate});
    return aid;
  }

  void finish_sequence() {
    if (needs_.conditions().empty()) {
      for (const Turn& turn : code_.turns) code_.sequence.push_back(turn.instruction);
    } else {
      code_.sequence = {&code_.aids.emplace_back(Instruction{.run = run_turns, .task = &code_.turns})};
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
  const Needs needs_;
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
