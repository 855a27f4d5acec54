#pragma once

#include <map>
#include <memory>
#include <string>

#include "variate/core/expr.h"

namespace variate {

/// A static graph: its inputs, its named outputs and the numbering of its draws. Copies share them.
/// One thread builds a Program; any number may then run it at once.
class Program {
 public:
  struct Named {
    std::string name;
    Expr value;
  };

  Program();

  /// The Program of this thread's innermost ProgramGuard, or null in dynamic mode.
  static Program* current();

  /// Declares an input. A dimension of -1 is set by the feed.
  Expr add_input(const std::string& name, const Shape& shape, DType dtype);
  /// Names a value that a saved program gives when it runs.
  void add_output(const std::string& name, const Expr& value);

  /// In the order of their declaration.
  const std::vector<Named>& inputs() const;
  const std::vector<Named>& outputs() const;
  /// Each throws if there is none of that name.
  const Expr& input(std::string_view name) const;
  const Expr& output(std::string_view name) const;

  /// The next draw's ordinal, which keys its noise.
  std::int64_t next_draw();
  /// Makes later draws take ordinals after this one.
  void reserve_draw(std::int64_t ordinal);

  bool operator==(const Program& other) const { return state_ == other.state_; }

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Static mode: while it lives, this thread's inputs and draws belong to `main`.
class ProgramGuard {
 public:
  explicit ProgramGuard(const Program& main, const Program& startup = {});
  ProgramGuard(const ProgramGuard&) = delete;
  ProgramGuard& operator=(const ProgramGuard&) = delete;
  ~ProgramGuard();

 private:
  friend class Program;
  Program main_, startup_;
  ProgramGuard* outer_;
};

/// Declares an input of the current Program. A dimension of -1 is set by the feed.
Expr data(const std::string& name, const Shape& shape, DType dtype = DType::float32);

}  // namespace variate
