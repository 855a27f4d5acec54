#pragma once

#include "tests/support/checks.h"

namespace variate::test {

inline constexpr DType float64 = DType::float64;

/// Builds into programs of its own, and runs them in a Scope of its own.
struct StaticMode {
  /// Runs the startup program, then this many steps.
  void train(int steps, const Feeds& feeds = {}) {
    executor.run(startup);
    for (int i = 0; i < steps; ++i) executor.run(main, feeds);
  }
  static Tensor stored(const char* name) { return global_scope().get(name); }

  Program main, startup;
  ProgramGuard guard{main, startup};
  ScopeGuard scope{Scope()};
  Executor executor{Place(), 1};
};

}  // namespace variate::test
