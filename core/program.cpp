#include "variate/core/program.h"

#include <fmt/ranges.h>

#include <utility>

#include "variate/core/fail.h"
#include "variate/core/primitives.h"

namespace variate {
namespace {

thread_local ProgramGuard* innermost_guard = nullptr;

/// Named values in the order of their declaration.
struct Table {
  void add(const std::string& name, const Expr& value) {
    if (name.empty()) fail("an {} needs a name", role);
    if (!positions.emplace(name, entries.size()).second) fail("{} '{}' is declared twice", role, name);
    entries.push_back({name, value});
  }

  const Expr& find(std::string_view name) const {
    if (const auto found = positions.find(name); found != positions.end())
      return entries[found->second].value;
    std::vector<std::string_view> names;
    for (const Program::Named& entry : entries) names.emplace_back(entry.name);
    if (names.empty()) fail("the program has no {} '{}', nor any other", role, name);
    fail("the program has no {} '{}'; it has {}", role, name, fmt::join(names, ", "));
  }

  const char* role;
  std::vector<Program::Named> entries{};
  std::map<std::string, std::size_t, std::less<>> positions{};
};

}  // namespace

struct Program::State {
  Table inputs{"input"}, outputs{"output"};
  std::int64_t draws = 0;
};

Program::Program() : state_(std::make_shared<State>()) {}

Program* Program::current() { return innermost_guard != nullptr ? &innermost_guard->main_ : nullptr; }

Expr Program::add_input(const std::string& name, const Shape& shape, DType dtype) {
  at_place(fmt::format("input '{}'", name), [&] { shape.size(); });
  Expr input = placeholder({dtype, shape}, name);
  state_->inputs.add(name, input);
  return input;
}

void Program::add_output(const std::string& name, const Expr& value) { state_->outputs.add(name, value); }

const std::vector<Program::Named>& Program::inputs() const { return state_->inputs.entries; }
const std::vector<Program::Named>& Program::outputs() const { return state_->outputs.entries; }
const Expr& Program::input(std::string_view name) const { return state_->inputs.find(name); }
const Expr& Program::output(std::string_view name) const { return state_->outputs.find(name); }

std::int64_t Program::next_draw() { return state_->draws++; }

void Program::reserve_draw(std::int64_t ordinal) { state_->draws = std::max(state_->draws, ordinal + 1); }

ProgramGuard::ProgramGuard(const Program& main, const Program& startup)
    : main_(main), startup_(startup), outer_(std::exchange(innermost_guard, this)) {}

ProgramGuard::~ProgramGuard() { innermost_guard = outer_; }

Expr data(const std::string& name, const Shape& shape, DType dtype) {
  Program* program = Program::current();
  if (program == nullptr) fail("data('{}') needs a ProgramGuard, which says whose input it is", name);
  return program->add_input(name, shape, dtype);
}

}  // namespace variate
