#include "variate/core/program.h"

#include <atomic>
#include <map>
#include <utility>

#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/names.h"
#include "variate/core/op.h"
#include "variate/core/primitives.h"

namespace variate {
namespace {

thread_local ProgramGuard* innermost_guard = nullptr;
std::atomic<bool> is_static = false;

Program& process_main() {
  static Program program;
  return program;
}

Program& process_startup() {
  static Program program;
  return program;
}

/// Entries by name, in the order of their declaration.
template <class Entry>
class Table {
 public:
  void add(Entry entry) {
    positions_.emplace(entry.name, entries_.size());
    entries_.push_back(std::move(entry));
  }

  Entry* find(std::string_view name) {
    const auto found = positions_.find(name);
    return found == positions_.end() ? nullptr : &entries_[found->second];
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
  std::map<std::string, std::size_t, std::less<>> positions_;
};

template <class... Tables>
void expect_new(const char* role, const std::string& name, Tables&... tables) {
  if (name.empty()) fail("every {} needs a name", role);
  if ((tables.find(name) || ...)) fail("{} '{}' is declared twice", role, name);
}

template <class... Tables>
Names names_in(const Tables&... tables) {
  Names names;
  (std::ranges::copy(names_of(tables.entries()), std::back_inserter(names)), ...);
  return names;
}

void expect_type_of(const Parameter& parameter, const Expr& value, const char* role) {
  if (may_match(value.type(), parameter.value.type())) return;
  fail("parameter '{}' is {}{}, but its {} is {}{}", parameter.name, parameter.value.dtype(),
       parameter.value.shape(), role, value.dtype(), value.shape());
}

Program& current_for(const char* call, const std::string& name) {
  Program* program = Program::current();
  if (program == nullptr) fail("{}('{}') needs static mode: a ProgramGuard, or enable_static()", call, name);
  return *program;
}

/// A startup run sets all parameters at once, so one that starts from another takes that one's initial value.
Expr with_parameters_at_start(const Program& program, const Parameter& parameter) {
  const auto rule = [&](const Expr& node, Exprs&& args) {
    if (node->op.kind != Kind::input) return with_args(node, std::move(args));
    if (const Parameter* earlier = program.parameter_of(node)) return earlier->initial;
    fail("the initial value of '{}' depends on '{}', which is not an earlier parameter", parameter.name,
         node->attrs.text("name"));
  };
  return rewrite({parameter.initial}, rule)[0];
}

}  // namespace

struct Program::State {
  Table<Input> inputs;
  Table<Parameter> parameters;
  Table<Named> updates, outputs;
  std::optional<std::uint64_t> seed;
  std::int64_t draws = 0;
  std::uint64_t revision = 0;
};

Program::Program() : state_(std::make_shared<State>()) {}

Program* Program::current() {
  if (innermost_guard != nullptr) return &innermost_guard->main_;
  return is_static ? &process_main() : nullptr;
}

Expr Program::add_input(const std::string& name, const Shape& shape, DType dtype,
                        std::optional<double> missing) {
  expect_new("input", name, state_->inputs, state_->parameters);
  at_place(fmt::format("input '{}'", name), [&] { shape.size(); });
  Expr input = placeholder({dtype, shape}, name);
  state_->inputs.add({{name, input}, missing});
  return input;
}

Expr Program::add_parameter(Parameter parameter) {
  const Expr& initial = parameter.initial;
  expect_new("parameter", parameter.name, state_->inputs, state_->parameters);
  if (!initial.defined()) fail("parameter '{}' needs an initial value", parameter.name);
  if (!initial.shape().is_static())
    fail("parameter '{}' has shape {}, expected no -1", parameter.name, initial.shape());
  if (!parameter.value.defined())
    parameter.value = placeholder({initial.dtype(), initial.shape()}, parameter.name);
  expect_type_of(parameter, initial, "initial value");
  parameter.initial = with_parameters_at_start(*this, parameter);
  state_->parameters.add(parameter);
  return parameter.value;
}

void Program::set_trainable(std::string_view parameter, bool trainable) {
  state_->parameters.find(this->parameter(parameter).name)->trainable = trainable;
}

void Program::set_update(const Expr& parameter, const Expr& value) {
  const Parameter* target = parameter_of(parameter);
  if (target == nullptr) fail("only a parameter of the program can be updated");
  expect_type_of(*target, value, "update");
  if (Named* earlier = state_->updates.find(target->name)) {
    earlier->value = value;
  } else {
    state_->updates.add({target->name, value});
  }
  ++state_->revision;
}

void Program::add_output(const std::string& name, const Expr& value) {
  expect_new("output", name, state_->outputs);
  state_->outputs.add({name, value});
}

const std::vector<Program::Input>& Program::inputs() const { return state_->inputs.entries(); }
const std::vector<Parameter>& Program::parameters() const { return state_->parameters.entries(); }
const std::vector<Program::Named>& Program::updates() const { return state_->updates.entries(); }
const std::vector<Program::Named>& Program::outputs() const { return state_->outputs.entries(); }

const Expr& Program::input(std::string_view name) const {
  if (const Input* input = state_->inputs.find(name)) return input->value;
  if (const Parameter* parameter = state_->parameters.find(name)) return parameter->value;
  fail_unknown("input", name, names_in(state_->inputs, state_->parameters));
}

const Parameter& Program::parameter(std::string_view name) const {
  if (const Parameter* parameter = state_->parameters.find(name)) return *parameter;
  fail_unknown("parameter", name, names_in(state_->parameters));
}

const Expr& Program::output(std::string_view name) const {
  if (const Named* output = state_->outputs.find(name)) return output->value;
  fail_unknown("output", name, names_in(state_->outputs));
}

const Expr& Program::operator[](std::string_view name) const {
  if (state_->outputs.find(name) != nullptr) return output(name);
  if (state_->inputs.find(name) != nullptr || state_->parameters.find(name) != nullptr) return input(name);
  fail_unknown("fetch", name, names_in(state_->outputs, state_->inputs, state_->parameters));
}

const Parameter* Program::parameter_of(const Expr& value) const {
  if (value->op.kind != Kind::input) return nullptr;
  const Parameter* parameter = state_->parameters.find(value->attrs.text("name"));
  return parameter != nullptr && same_node(parameter->value, value) ? parameter : nullptr;
}

Expr Program::updated(const Expr& value) const {
  const Parameter* parameter = parameter_of(value);
  const Named* update = parameter != nullptr ? state_->updates.find(parameter->name) : nullptr;
  return update != nullptr ? update->value : value;
}

Program Program::clone(bool for_test) const {
  Program copy;
  *copy.state_ = *state_;
  if (for_test) copy.state_->updates = {};
  return copy;
}

Program Program::startup() const {
  Program startup;
  startup.set_seed(seed());
  for (const Parameter& each : parameters()) startup.set_update(startup.add_parameter(each), each.initial);
  return startup;
}

void Program::set_seed(std::optional<std::uint64_t> seed) { state_->seed = seed; }
std::optional<std::uint64_t> Program::seed() const { return state_->seed; }

std::int64_t Program::next_draw() { return state_->draws++; }

void Program::reserve_draw(std::int64_t ordinal) { state_->draws = std::max(state_->draws, ordinal + 1); }

std::uint64_t Program::revision() const { return state_->revision; }

ProgramGuard::ProgramGuard(const Program& main, const Program& startup)
    : main_(main), startup_(startup), outer_(std::exchange(innermost_guard, this)) {}

ProgramGuard::~ProgramGuard() { innermost_guard = outer_; }

void enable_static() { is_static = true; }
void disable_static() { is_static = false; }

Program default_main_program() { return innermost_guard != nullptr ? *Program::current() : process_main(); }

Program default_startup_program() {
  return innermost_guard != nullptr ? innermost_guard->startup_ : process_startup();
}

Expr data(const std::string& name, const Shape& shape, DType dtype) {
  return current_for("data", name).add_input(name, shape, dtype);
}

Expr declare_parameter(const Parameter& parameter) {
  Program& main = current_for("create_parameter", parameter.name);
  Program startup = default_startup_program();
  // Programs that have one startup program share a parameter by its name, and the last initial value counts.
  const auto shared = std::ranges::find(startup.parameters(), parameter.name, &Parameter::name);
  const bool is_shared = shared != startup.parameters().end();
  if (is_shared) expect_type_of(*shared, parameter.initial, "second declaration");
  Expr value = main.add_parameter(parameter);
  const Parameter declared = main.parameter(parameter.name);
  startup.set_update(is_shared ? shared->value : startup.add_parameter(declared), declared.initial);
  return value;
}

}  // namespace variate
