#include "variate/executor/variables.h"

#include "variate/core/fail.h"

namespace variate {

Variables::Variables(const Program& program, const Exprs& parameters, std::size_t input_count,
                     const Machine& machine) {
  if (parameters.empty() && program.updates().empty()) return;
  Scope::State& scope = *scope_.emplace(global_scope()).state_;
  const std::lock_guard lock(scope.access);
  std::size_t input = input_count - parameters.size();
  for (const Expr& parameter : parameters)
    reads_.push_back({parameter, input++, &scope.values[parameter->attrs.text("name")]});
  std::size_t output = machine.output_types().size() - program.updates().size();
  for (const Program::Named& update : program.updates()) {
    const Expr& parameter = program.parameter(update.name).value;
    if (const Shape& shape = machine.output_types()[output].shape; shape != parameter.shape())
      fail("parameter '{}' has shape {}, but its update has shape {}", update.name, parameter.shape(), shape);
    writes_.push_back({parameter, output++, &scope.values[update.name]});
  }
}

bool Variables::attach(Machine& machine) {
  if (!scope_) return true;
  Scope::State& scope = *scope_->state_;
  if (version_read_ == scope.version.load() && writes_.empty()) return true;
  const std::lock_guard lock(scope.access);
  const std::optional<CUDAPlace>& gpu = machine.gpu();
  for (Variable& read : reads_) {
    if (std::optional<Resident>& value = *read.entry; value && value->gpu() != gpu)
      value = gpu ? Resident(DeviceTensor(value->clone(), *gpu)) : Resident(value->clone());
    read.held = *read.entry;
    if (!read.holds_its_type()) return false;
    machine.set_input(read.index, read.held->address(), read.held->memory());
  }
  for (Variable& write : writes_) {
    if (!write.holds_its_type() || !write.held->is_sole_owner() || write.held->gpu() != gpu) {
      const Type& type = write.parameter.type();
      write.held = gpu ? Resident(DeviceTensor(type.dtype, type.shape, *gpu))
                       : Resident(Tensor(type.dtype, type.shape));
    }
    machine.set_output(write.index, write.held->address(), write.held->memory());
  }
  version_read_ = scope.version;
  return true;
}

Status Variables::run(Machine& machine, const RunKey& key) {
  if (writes_.empty()) return attach(machine) ? machine.run(key) : Status::bad_scope;
  Scope::State& scope = *scope_->state_;
  const std::lock_guard turn(scope.updating);
  const Status status = attach(machine) ? machine.run(key) : Status::bad_scope;
  if (status != Status::ok) return status;
  const std::lock_guard lock(scope.access);
  for (Variable& write : writes_) write.entry->swap(write.held);
  ++scope.version;
  return status;
}

std::string Variables::describe_fault() const {
  const Variable& read = *std::ranges::find_if_not(reads_, &Variable::holds_its_type);
  const std::string& name = read.parameter->attrs.text("name");
  if (!read.held)
    return fmt::format("parameter '{}' has no value; run the startup program, or load the parameters", name);
  return fmt::format("parameter '{}' is {}{}, but the Scope holds {}{}", name, read.parameter.dtype(),
                     read.parameter.shape(), read.held->dtype(), read.held->shape());
}

}  // namespace variate
