#include "variate/executor/cpu/loop_code.h"

#include <cstring>

#include "variate/executor/cpu/chaining.h"
#include "variate/executor/cpu/members.h"
#include "variate/executor/cpu/prefetches.h"
#include "variate/executor/cpu/slots.h"
#include "variate/executor/cpu/work_split.h"

namespace variate::cpu {
namespace {

void run_task(const Instruction& instruction, Block& block) {
  static_cast<const Task*>(instruction.task)->run(instruction, static_cast<Frame&>(block));
}

/// Copies an argument to the result, unless they share a register. `args[1]` is an element's size.
void pass_on(const Instruction& in, Block& block) {
  std::byte *to = block.slots[in.out], *from = block.slots[in.args[0]];
  if (to != from) std::memcpy(to, from, block.rows * *in.width * in.args[1]);
}

void point_at(const Instruction& in, Block& block) { block.slots[in.out] = block.slots[in.args[0]]; }

void fill_with_zeros(const Instruction& in, Block& block) {
  std::memset(block.slots[in.out], 0, block.rows * *in.width * in.args[1]);
}

void clear_slot(const Instruction& in, Block& block) { block.slots[in.out] = nullptr; }

class Assembler {
 public:
  Assembler(LoopCode& code, const Step& step, const Context& context)
      : code_(code),
        step_(step),
        plan_(context.plan),
        kernels_(*context.target.kernels),
        slots_(code, step, context),
        needs_(step, plan_, code.block_rows, kernels_) {}

  void assemble() {
    const Chaining chaining = find_chains(step_, plan_, needs_);
    // The turns and the instructions point into these, so they must not move.
    code_.prologue.reserve(step_.members.size());
    code_.body.reserve(step_.members.size());
    code_.chains.reserve(chaining.chains.size());
    code_.turns.reserve(step_.members.size());
    // A `where` that a block decides would copy one side. To memory, that side can go at once.
    for (auto member = step_.members.rbegin(); member != step_.members.rend(); ++member)
      find_side(*member, &Slots::compute_in_result);
    add_surveys_after(nullptr);
    for (std::size_t at = 0; at < step_.members.size(); ++at) {
      const Member& member = step_.members[at];
      if (const int chain = chaining.chain_of[at]; chain >= 0) {
        if (chaining.chains[chain].last == &member) add_chain(chaining.chains[chain]);
      } else if (node_of(member, plan_).op.kind == Kind::elementwise) {
        add_elementwise(member);
      } else {
        add_task(member);
      }
      add_surveys_after(&member);
    }
    slots_.finish();
    add_prefetches(code_, step_, plan_, slow_);
    finish_sequence();
  }

 private:
  static std::size_t operand_count(const Member& member) { return member.sources.size(); }

  /// A side that is itself a choice between two numbers mostly gives the values outside some range, and is
  /// seldom the one that a block takes.
  bool is_edge_case(const Member& member, int side) const {
    const Node& node = *node_of(member, plan_).args[side].node();
    return is_choice(node) && !is_streamed(node, 1) && !is_streamed(node, 2);
  }

  /// The first side that a `where` may have to copy, and that `spares` the copy; 0 if there is none.
  int find_side(const Member& member, bool (Slots::*spares)(const Member&, std::size_t)) {
    for (const int side : {1, 2}) {
      if (needs_.of(member).copies[side].any() && !is_edge_case(member, side) &&
          (slots_.*spares)(member, side))
        return side;
    }
    return 0;
  }

  Instruction& add_instruction(const Member& member) {
    Instruction& instruction = (member.invariant ? code_.prologue : code_.body).emplace_back();
    instruction.width = slots_.width(visited_shape(node_of(member, plan_)));
    if (!member.invariant) code_.turns.push_back({&instruction, {.unless = needs_.of(member).skipped()}});
    return instruction;
  }

  void add_lanewise_operands(Instruction& instruction, const Member& member) {
    for (std::size_t i = 0; i < operand_count(member); ++i) instruction.args[i] = slots_.operand(member, i);
    instruction.uniform = uniform_operands(node_of(member, plan_));
  }

  /// The result may overwrite an operand of its own dtype, which keeps the block's footprint small.
  void add_elementwise(const Member& member) {
    const Node& node = node_of(member, plan_);
    if (node.type.dtype == DType::boolean) add_survey_before(member);
    Instruction& instruction = add_instruction(member);
    add_lanewise_operands(instruction, member);
    instruction.run =
        kernels_.elementwise(node.op.name().c_str(), node.args.back().dtype(), instruction.uniform);
    const auto release = [&](bool in_place) {
      for (std::size_t i = 0; i < operand_count(member); ++i) {
        if ((node.args[i].dtype() == node.type.dtype) == in_place) slots_.release(member, i);
      }
    };
    const int held_side = find_side(member, &Slots::hold_for_result);
    release(true);
    instruction.out = slots_.result(member);
    release(false);
    add_stand_ins(member, instruction, instruction.out, held_side);
    // A costly op of several arguments has no registers to spare.
    const double cost = cost_per_element(node);
    if (cost >= slow_cost && (cost < light_cost || operand_count(member) == 1))
      note_slow(member, instruction);
  }

  void note_slow(const Member& member, Instruction& instruction) {
    if (step_.rows.empty()) return;
    slow_.push_back({&instruction, *instruction.width * size_of(node_of(member, plan_).type.dtype)});
  }

  void add_chain(const ChainedMembers& members) {
    Instruction& instruction = add_instruction(*members.last);
    Chain& chain = code_.chains.emplace_back(members.chain);
    instruction.run = kernels_.chain(chain, node_of(*members.last, plan_).type.dtype);
    instruction.task = &chain;
    const auto take = [&](const Use& use) {
      const int slot = slots_.operand(*use.member, use.operand);
      slots_.release(*use.member, use.operand);
      return slot;
    };
    instruction.args[0] = take(members.start);
    for (int stage = 0; stage < Chain::stage_count; ++stage) {
      if (members.operands[stage].member != nullptr) chain.steps[stage].slot = take(members.operands[stage]);
    }
    if (members.sum != nullptr) {
      // A block that skips the product has only zeros to add.
      instruction.out = slots_.totals(*members.sum);
      return;
    }
    if (members.quotient != nullptr) {
      chain.quotient_slot = slots_.result(*members.quotient);
      slots_.pass_within_kernel(*members.quotient);
      add_stand_ins(*members.quotient, instruction, chain.quotient_slot);
    }
    instruction.out = slots_.result(*members.last);
    add_stand_ins(*members.last, instruction, instruction.out);
    if (divides(chain.steps[Chain::factor].link)) note_slow(*members.last, instruction);
  }

  /// What takes the place of a kernel in the blocks that skip it.
  void add_stand_ins(const Member& member, const Instruction& skipped, int out, int held_side = 0) {
    const Need& need = needs_.of(member);
    const Type& type = node_of(member, plan_).type;
    const auto add = [&](Instruction::Kernel kernel, int to, int source, const Gate& gate) {
      Instruction& in = add_aid(type.shape, gate);
      in.run = kernel, in.out = to;
      in.args[0] = source, in.args[1] = static_cast<int>(size_of(type.dtype));
    };
    if (need.zero.any()) add(fill_with_zeros, out, 0, {.unless = need.unused, .only_if = need.zero});
    int pointer = 0;
    if (held_side != 0) {
      slots_.redirect(member, pointer = slots_.spare(1));
      // A `where` may load a side that was skipped, so the pointer is valid from the start.
      code_.prologue.push_back({.run = point_at, .out = pointer, .args = {out}});
      add(point_at, pointer, out, {.unless = need.unused});
    }
    for (const int side : {1, 2}) {
      if (need.copies[side].none()) continue;
      add(side == held_side ? point_at : pass_on, side == held_side ? pointer : out, skipped.args[side],
          {.unless = need.idle(), .only_if = need.copies[side]});
    }
  }

  void add_survey_before(const Member& source) {
    const auto condition = std::ranges::find(needs_.conditions(), &source, &Condition::source);
    if (condition == needs_.conditions().end() || condition->early_survey == nullptr) return;
    Instruction& survey = add_survey(*condition, node_of(source, plan_).type.shape);
    add_lanewise_operands(survey, source);
    survey.run = condition->early_survey;
  }

  /// Surveys a condition that has just been stored, or with no member, those that are in memory.
  void add_surveys_after(const Member* source) {
    for (const Condition& condition : needs_.conditions()) {
      if (condition.source != source) continue;
      const Node& user = node_of(*condition.user, plan_);
      Instruction& survey = add_survey(condition, surveyed_shape(user, condition.operand));
      survey.run = survey_booleans;
      survey.args[0] = slots_.operand(*condition.user, condition.operand);
      survey.uniform = user.args[condition.operand].shape().size() == 1 ? 1 : 0;
    }
  }

  Instruction& add_survey(const Condition& condition, const Shape& shape) {
    const Member* source = condition.source;
    Instruction& survey = add_aid(
        shape,
        {.unless = condition.outcomes() | (source != nullptr ? needs_.of(*source).idle() : Outcomes())});
    code_.turns.back().surveys = condition.number;
    return survey;
  }

  Instruction& add_aid(const Shape& shape, const Gate& gate) {
    Instruction& aid = code_.aids.emplace_back();
    aid.width = slots_.width(shape);
    code_.turns.push_back({&aid, gate});
    return aid;
  }

  void finish_sequence() {
    if (needs_.conditions().empty()) {
      code_.sequence.reserve(code_.turns.size());
      for (const Turn& turn : code_.turns) code_.sequence.push_back(turn.instruction);
    } else {
      find_closed_runs(code_.turns);
      code_.sequence = {&code_.aids.emplace_back(Instruction{.run = run_turns, .task = &code_.turns})};
    }
  }

  void add_task(const Member& member) {
    const Node& node = node_of(member, plan_);
    Instruction& instruction = add_instruction(member);
    Task* task = code_.tasks.emplace_back(make_task(site_of(member, instruction))).get();
    instruction.run = run_task;
    instruction.task = task;
    const auto is_dynamic = [&](const Expr& arg) { return plan_.sizes.is_dynamic(arg.shape()); };
    if (plan_.sizes.is_dynamic(node.type.shape) || std::ranges::any_of(node.args, is_dynamic)) {
      code_.resized_tasks.push_back(task);
    } else {
      task->resize({});
    }
    if (node.op.kind == Kind::draw) code_.draws.push_back(task);
  }

  /// Gives a task its slots.
  TaskSite site_of(const Member& member, Instruction& instruction) {
    const Node& node = node_of(member, plan_);
    TaskSite site{member.value,      node,     member,
                  step_.rows.rank(), kernels_, std::vector<int>(operand_count(member))};
    for (std::size_t i = 0; i < site.operands.size(); ++i) site.operands[i] = slots_.operand(member, i);
    std::copy_n(site.operands.begin(), std::min(site.operands.size(), Instruction::max_args),
                instruction.args);
    if (node.op.kind == Kind::draw) instruction.uniform = uniform_operands(node);
    // A `where` may load the side that it ignores, so a read that is skipped must leave its slot valid.
    if (needs_.of(member).skipped().none()) site.reading = reading_of(node, member, step_, code_.block_rows);
    if (node.op.kind != Kind::check && !member.crosses_rows)
      instruction.out = slots_.result(member, site.reading == Reading::kept);
    if (member.crosses_rows || totals_of(node, member, site.row_rank) == Totals::wide)
      site.totals = slots_.totals(member);
    if (node.op.kind == Kind::rows) {
      site.spare_slots = slots_.spare(site.operands.size());
    } else if (site.reading == Reading::borrowed) {
      site.spare_slots = slots_.spare(1);
      slots_.redirect(member, site.spare_slots);
    } else if (site.reading == Reading::kept) {
      site.spare_slots = slots_.spare(2);
      code_.prologue.push_back({.run = clear_slot, .out = site.spare_slots});
    }
    for (std::size_t i = 0; i < site.operands.size(); ++i) slots_.release(member, i);
    return site;
  }

  LoopCode& code_;
  const Step& step_;
  const Plan& plan_;
  const Kernels& kernels_;
  Slots slots_;
  const Needs needs_;
  std::vector<SlowKernel> slow_;
};

}  // namespace

LoopCode::LoopCode(const Step& step, const Context& context)
    : block_rows(choose_block_rows(step, context.plan, *context.target.kernels)) {
  Assembler(*this, step, context).assemble();
}

void LoopCode::resize(const Sizes& sizes) {
  for (DynamicWidth& width : dynamic_widths) width.elements = element_count(width.dims, sizes);
  for (Task* task : resized_tasks) task->resize(sizes);
}

}  // namespace variate::cpu
