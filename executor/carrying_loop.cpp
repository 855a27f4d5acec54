#include "variate/executor/carrying_loop.h"

#include <numeric>

#include "variate/core/fail.h"

namespace variate {

CarryingLoop::CarryingLoop(const Plan& plan, const Step& step, RepetitionServices services,
                           std::size_t first_result)
    : services_(std::move(services)),
      loop_(plan.values[step.members[0].value]),
      results_(loop_.node->results.size(), unused),
      first_result_(first_result) {
  for (const Member& member : std::span(step.members).subspan(1))
    results_[plan.values[member.value].node->attrs.integer("index")] = member.value;
}

std::vector<std::size_t> CarryingLoop::counted_from(std::size_t first, std::size_t count) {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

void CarryingLoop::take_sizes(const Sizes& sizes, std::size_t carried) {
  own_bytes_ = 0;
  args_ = sizes(loop_.node->args);
  carried_.assign(carried, {});
  for (std::size_t i = 0; i < carried; ++i) {
    if (results_[first_result_ + i] == unused) carried_[i].owned[0] = allocate(bytes_of(1 + i));
    carried_[i].owned[1] = allocate(bytes_of(1 + i));
  }
}

void CarryingLoop::fit(Routine& routine, const std::vector<Shape>& further_inputs) {
  std::vector<Shape> shapes;
  for (const Type& type : args_) shapes.push_back(type.shape);
  shapes.insert(shapes.end(), further_inputs.begin(), further_inputs.end());
  if (Sizes fitted; routine.machine && routine.machine->fit(shapes, fitted)) {
    routine.machine->resize(fitted);
  } else {
    routine.machine = services_.back_end(routine.graph, shapes);
  }
  own_bytes_ += routine.machine->workspace_bytes();
  for (std::size_t i = 0; i < routine.replaces.size(); ++i) {
    const Shape &before = shapes[routine.replaces[i]], &after = routine.machine->output_types()[i].shape;
    if (before != after) fail("while_loop: the body turns a value of shape {} into {}", before, after);
  }
}

std::shared_ptr<std::byte[]> CarryingLoop::allocate(std::int64_t bytes) {
  own_bytes_ += bytes;
  return services_.allocate(bytes);
}

void CarryingLoop::give_arguments(const Routine& routine) const {
  for (std::size_t i = 0; routine.machine && i < args_.size(); ++i)
    routine.machine->set_input(i, address_of(i), Memory::device);
}

void CarryingLoop::start_carrying() {
  for (std::size_t i = 0; i < carried_.size(); ++i) {
    Carried& value = carried_[i];
    value.now = address_of(1 + i);
    value.next = value.owned[0] ? value.owned[0].get() : services_.address(results_[first_result_ + i]);
    value.after_next = value.owned[1].get();
  }
}

Status CarryingLoop::run_routine(const Routine& routine, const RunKey& key) {
  last_run_ = routine.machine.get();
  return routine.machine->run(key);
}

Status CarryingLoop::carry(const Routine& routine, const RunKey& key) {
  for (std::size_t i = 0; i < routine.replaces.size(); ++i) {
    const std::size_t arg = routine.replaces[i];
    if (arg == 0) continue;
    Carried& value = carried_[arg - 1];
    routine.machine->set_input(arg, value.now, Memory::device);
    routine.machine->set_output(i, value.next, Memory::device);
    value.now = value.next;
    std::swap(value.next, value.after_next);
  }
  return run_routine(routine, key);
}

void CarryingLoop::finish_carrying() const {
  for (std::size_t i = 0; i < carried_.size(); ++i) {
    if (carried_[i].owned[0]) continue;
    std::byte* result = services_.address(results_[first_result_ + i]);
    if (result != carried_[i].now)
      services_.copy(result, Memory::device, carried_[i].now, Memory::device, bytes_of(1 + i));
  }
}

}  // namespace variate
