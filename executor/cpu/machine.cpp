#include "variate/executor/cpu/machine.h"

#include "variate/core/fail.h"
#include "variate/core/primitives.h"
#include "variate/core/storage.h"
#include "variate/executor/arena.h"
#include "variate/executor/cpu/loop.h"
#include "variate/executor/cpu/own_forms.h"
#include "variate/executor/cpu/row_constants.h"
#include "variate/executor/cpu/threads.h"

namespace variate::cpu {
namespace {

/// One core alone cannot draw all that the memory can give.
void copy_bytes(const std::byte* from, std::int64_t bytes, std::byte* to, int threads) {
  constexpr std::int64_t least_share = 256 << 10;
  const std::int64_t shares = std::clamp<std::int64_t>(bytes / least_share, 1, threads);
  const auto copy_share = [&](std::int64_t share) {
    std::copy(from + bytes * share / shares, from + bytes * (share + 1) / shares,
              to + bytes * share / shares);
  };
  shares == 1 ? copy_share(0) : on_threads(shares, copy_share);
}

}  // namespace

Machine::Machine(const Subgraph& graph, std::span<const Shape> input_shapes, const Target& target)
    : variate::Machine(with_row_constants(make_plan(graph, input_shapes, own_form), *target.kernels)),
      context_{plan_, target, std::vector<Buffer>(plan_.values.size())} {
  for (std::size_t id = 0; id < plan_.values.size(); ++id) {
    Buffer& buffer = context_.buffers[id];
    if (const Tensor* value = constant_value(plan_.values[id].node)) {
      buffer.data = const_cast<std::byte*>(value->bytes());
    } else {
      buffer.is_external = plan_.values[id].kind() == Kind::input;
      buffer.padding = buffer.is_external ? 0 : overrun_bytes;
    }
  }
  bind_outputs();
  for (const Step& step : plan_.steps) {
    const bool repeats = plan_.values[step.members[0].value].kind() == Kind::loop;
    stages_.push_back(repeats ? make_repetition(step, context_) : make_loop(step, context_));
  }
  lay_out_workspace();
  resize({});
}

void Machine::bind_outputs() {
  copies_.reserve(plan_.outputs.size());
  for (std::size_t index = 0; index < plan_.outputs.size(); ++index) {
    Buffer& buffer = context_.buffers[plan_.outputs[index]];
    if (buffer.is_external || buffer.data != nullptr) {
      output_addresses_.push_back(&copies_.emplace_back(Copy{index}).to);
    } else {
      buffer = {.is_external = true};
      output_addresses_.push_back(&buffer.data);
    }
  }
}

void Machine::lay_out_workspace() {
  Arena arena(overrun_bytes);
  std::vector<Arena::Region> regions(plan_.values.size());
  const std::vector<std::vector<ValueId>> ending = last_reads(plan_);
  std::int64_t scratch_bytes = 0;
  for (std::size_t step = 0; step < plan_.steps.size(); ++step) {
    for (const Member& member : plan_.steps[step].members) {
      if (!member.stored || context_.buffers[member.value].is_external) continue;
      const Expr& node = plan_.values[member.value].node;
      regions[member.value] = arena.take(plan_.sizes.bound(node.shape()) * size_of(node.dtype()));
    }
    for (const ValueId id : ending[step]) {
      if (regions[id].offset >= 0) arena.give_back(regions[id]);
    }
    scratch_bytes = std::max(scratch_bytes, stages_[step]->scratch_bytes());
  }
  shared_bytes_ = arena.size() + scratch_bytes;
  workspace_ = allocate(shared_bytes_);
  for (std::size_t id = 0; id < regions.size(); ++id) {
    if (regions[id].offset >= 0) context_.buffers[id].data = workspace_.get() + regions[id].offset;
  }
  for (const auto& stage : stages_) stage->attach(workspace_.get() + arena.size());
}

void Machine::resize(const Sizes& sizes) {
  set_sizes(sizes);
  workspace_bytes_ = shared_bytes_;
  for (const auto& stage : stages_) {
    stage->resize(sizes_);
    workspace_bytes_ += stage->own_bytes();
  }
}

Status Machine::run(const RunKey& key) noexcept {
  for (const auto& stage : stages_) {
    const Status status = stage->run(key);
    if (status == Status::ok) continue;
    failed_ = stage.get();
    return status;
  }
  for (const Copy& copy : copies_) {
    const Type& type = output_types()[copy.output];
    copy_bytes(context_.buffers[plan_.outputs[copy.output]].data, type.shape.size() * size_of(type.dtype),
               copy.to, context_.target.threads);
  }
  return Status::ok;
}

Profile Machine::profile(const RunKey& key, double seconds) {
  if (run(key) != Status::ok) throw Error(describe_fault());
  Profile profile{context_.target.kernels->name, {}, workspace_bytes_};
  for (const auto& stage : stages_) profile.steps.push_back(stage->outline(sizes_));
  time_steps(profile, seconds, [&](std::size_t step) { stages_[step]->run(key); });
  return profile;
}

}  // namespace variate::cpu

variate::BackEnd variate::back_end(const CPUPlace& place) {
  return [target = cpu::Target(place)](const Subgraph& graph, std::span<const Shape> input_shapes) {
    return std::make_unique<cpu::Machine>(graph, input_shapes, target);
  };
}
