#include "variate/executor/scope.h"

#include <utility>

#include "variate/core/fail.h"
#include "variate/executor/variables.h"

namespace variate {
namespace {

thread_local Scope* guarded_scope = nullptr;

}  // namespace

Scope::Scope() : state_(std::make_shared<State>()) {}

bool Scope::has(std::string_view name) const {
  const std::lock_guard lock(state_->access);
  const auto found = state_->values.find(name);
  return found != state_->values.end() && found->second;
}

Tensor Scope::get(std::string_view name) const {
  if (!has(name)) fail("the Scope holds no '{}'; run the startup program, or load the parameters", name);
  const std::lock_guard lock(state_->access);
  return state_->values.find(name)->second->clone();
}

void Scope::set(const std::string& name, const Tensor& value) {
  Tensor copy = value.clone();
  const std::lock_guard turn(state_->updating), lock(state_->access);
  state_->values[name] = std::move(copy);
  ++state_->version;
}

std::vector<std::string> Scope::names() const {
  const std::lock_guard lock(state_->access);
  std::vector<std::string> names;
  for (const auto& [name, value] : state_->values) {
    if (value) names.push_back(name);
  }
  return names;
}

ScopeGuard::ScopeGuard(Scope scope)
    : scope_(std::move(scope)), outer_(std::exchange(guarded_scope, &scope_)) {}

ScopeGuard::~ScopeGuard() { guarded_scope = outer_; }

Scope& global_scope() {
  static Scope process_scope;
  return guarded_scope != nullptr ? *guarded_scope : process_scope;
}

}  // namespace variate
