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

Tensor Scope::get(std::string_view name) const { return get_all({std::string(name)})[0].second; }

void Scope::set(const std::string& name, const Tensor& value) { set_all({{name, value}}); }

Scope::Values Scope::get_all(const std::vector<std::string>& names) const {
  const std::lock_guard lock(state_->access);
  Values values;
  for (const std::string& name : names) {
    const auto found = state_->values.find(name);
    if (found == state_->values.end() || !found->second)
      fail("the Scope holds no '{}'; run the startup program, or load the parameters", name);
    values.emplace_back(name, found->second->clone());
  }
  return values;
}

void Scope::set_all(Values values) {
  for (auto& [name, value] : values) {
    if (!value.is_sole_owner()) value = value.clone();
  }
  const std::lock_guard turn(state_->updating), lock(state_->access);
  for (auto& [name, value] : values) state_->values[name] = std::move(value);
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
