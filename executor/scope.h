#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "variate/core/tensor.h"

namespace variate {

/// The values of parameters, by name. Copies share them, and any number of threads may use one at once:
/// a run sees all of another's updates or none.
class Scope {
 public:
  using Values = std::vector<std::pair<std::string, Tensor>>;

  Scope();

  bool has(std::string_view name) const;
  /// A copy of the value. Throws if there is none.
  Tensor get(std::string_view name) const;
  /// Stores a copy of the value.
  void set(const std::string& name, const Tensor& value);
  /// The same two for several values, with no run's updates in between.
  Values get_all(const std::vector<std::string>& names) const;
  void set_all(Values values);
  /// In alphabetical order.
  std::vector<std::string> names() const;

  bool operator==(const Scope& other) const { return state_ == other.state_; }

  struct State;

 private:
  friend class Variables;
  std::shared_ptr<State> state_;
};

/// While it lives, this thread's runs use `scope`.
class ScopeGuard {
 public:
  explicit ScopeGuard(Scope scope);
  ScopeGuard(const ScopeGuard&) = delete;
  ScopeGuard& operator=(const ScopeGuard&) = delete;
  ~ScopeGuard();

 private:
  Scope scope_;
  Scope* outer_;
};

/// The Scope of this thread's innermost ScopeGuard, or else the process's own.
Scope& global_scope();

}  // namespace variate
