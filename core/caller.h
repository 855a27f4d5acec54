#pragma once

#include <concepts>
#include <optional>

#include "variate/core/expr.h"

namespace variate {

/// As the default of a last parameter, the source line of each call. `Caller{}` is no line.
struct Caller {
  static Caller here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }

  const char* file = nullptr;
  int line = 0;
};

/// While it lives, new nodes have "model.cpp:12" as their origin, which an error in a run starts with. It
/// does nothing for a line of Variate's own, or where nodes have an origin already.
class CallerScope {
 public:
  explicit CallerScope(Caller caller);

 private:
  std::optional<OriginScope> origin_;
};

/// An operator can have no default argument, so it learns its line from the conversion of an operand.
struct Operand {
  template <std::convertible_to<Expr> T>
  Operand(T&& value, Caller caller = Caller::here())  // NOLINT(bugprone-forwarding-reference-overload)
      : value(std::forward<T>(value)), caller(caller) {}

  Expr value;
  Caller caller;
};

/// `function` of two operands, built on the line of the first.
Expr at_line(Expr (*function)(const Expr&, const Expr&), const Operand& x, const Operand& y);

}  // namespace variate
