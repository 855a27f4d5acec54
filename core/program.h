#pragma once

#include <memory>
#include <optional>
#include <string>

#include "variate/core/expr.h"

namespace variate {

/// A value that lasts from run to run. A Scope holds it under its name.
struct Parameter {
  std::string name;
  /// Stands for it in the graph, with the value that it has when a run starts.
  Expr value;
  /// What a startup program sets it to. It has the same dtype and shape.
  Expr initial;
  /// The name of the set that it lies in, as `constraint_named` takes it.
  std::string constraint = "real";
  /// False for what optimizers and fits leave alone, such as an optimizer's own state.
  bool trainable = true;
};

/// A static graph: its inputs, parameters, updates and named outputs, and the numbering of its draws.
/// Copies share them. One thread builds a Program; any number may then run it at once.
class Program {
 public:
  struct Named {
    std::string name;
    Expr value;
  };
  struct Input : Named {
    /// What an empty cell of a table stands for. With none, an empty cell is an error.
    std::optional<double> missing{};
  };

  Program();

  /// The Program that this thread builds into, or null in dynamic mode.
  static Program* current();

  /// Declares an input. A dimension of -1 is set by the feed.
  Expr add_input(const std::string& name, const Shape& shape, DType dtype,
                 std::optional<double> missing = {});
  /// Declares a parameter and returns its `value`, which is made if it is undefined. A feed of its name
  /// takes the place of the Scope's value for one run.
  Expr add_parameter(Parameter parameter);
  void set_trainable(std::string_view parameter, bool trainable);
  /// Every run that succeeds ends by writing `value` to the parameter. It replaces an earlier update.
  void set_update(const Expr& parameter, const Expr& value);
  /// Names a value that a saved program gives when it runs.
  void add_output(const std::string& name, const Expr& value);

  /// In the order of their declaration. An update has its parameter's name.
  const std::vector<Input>& inputs() const;
  const std::vector<Parameter>& parameters() const;
  const std::vector<Named>& updates() const;
  const std::vector<Named>& outputs() const;
  /// An input or a parameter. This and the next three throw if there is none of that name.
  const Expr& input(std::string_view name) const;
  const Parameter& parameter(std::string_view name) const;
  const Expr& output(std::string_view name) const;
  /// An output, or else an input or a parameter.
  const Expr& operator[](std::string_view name) const;
  /// The parameter that `value` stands for, or null.
  const Parameter* parameter_of(const Expr& value) const;
  /// A parameter's value when a run ends; any other value as it is.
  Expr updated(const Expr& value) const;

  /// A Program that can be added to on its own. One that is `for_test` has no updates.
  Program clone(bool for_test = false) const;
  /// A Program whose run sets each of this one's parameters to its initial value.
  Program startup() const;

  /// With a seed, its runs draw from that and not from the Executor's.
  void set_seed(std::optional<std::uint64_t> seed);
  std::optional<std::uint64_t> seed() const;
  /// The next draw's ordinal, which keys its noise.
  std::int64_t next_draw();
  /// Makes later draws take ordinals after this one.
  void reserve_draw(std::int64_t ordinal);

  /// Changes whenever the updates do.
  std::uint64_t revision() const;
  bool operator==(const Program& other) const { return state_ == other.state_; }

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Static mode: while it lives, this thread's inputs, parameters and draws belong to `main`, and `startup`
/// gets the parameters' initial values.
class ProgramGuard {
 public:
  /// With no `startup`, use `main.startup()` once the parameters are declared.
  explicit ProgramGuard(const Program& main, const Program& startup = {});
  ProgramGuard(const ProgramGuard&) = delete;
  ProgramGuard& operator=(const ProgramGuard&) = delete;
  ~ProgramGuard();

 private:
  friend class Program;
  friend Program default_startup_program();
  Program main_, startup_;
  ProgramGuard* outer_;
};

/// Static mode for every thread, with no guard. Dynamic mode is the default.
void enable_static();
void disable_static();

/// Those of this thread's innermost ProgramGuard, or else the process's own.
Program default_main_program();
Program default_startup_program();

/// Declares an input of the current Program. A dimension of -1 is set by the feed.
Expr data(const std::string& name, const Shape& shape, DType dtype = DType::float32);

/// Declares a parameter of the current Program, and has the startup program set it to its initial value.
Expr declare_parameter(const Parameter& parameter);

}  // namespace variate
