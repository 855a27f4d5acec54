#pragma once

#include <memory>
#include <string>
#include <vector>

#include "variate/core/generator.h"
#include "variate/executor/device_tensor.h"

namespace variate {

/// How a run ended.
enum class Status {
  ok,
  /// A check failed, such as a scale that is not positive.
  bad_value,
  /// An index was out of range.
  bad_index,
  /// The Scope lacks a parameter, or holds it in another dtype or shape.
  bad_scope,
  /// The GPU failed, or memory ran out.
  device_error,
};

/// A program bound to its input and output buffers, for an inner loop: write the inputs, call, read the
/// outputs. A call allocates nothing and looks nothing up by name. One thread at a time may call a
/// Function; to run a program on several, compile one for each.
class Function {
 public:
  struct State;
  explicit Function(std::unique_ptr<State> state);
  Function(Function&&) noexcept;
  Function& operator=(Function&&) noexcept;
  ~Function();

  /// Throws an Error unless the run succeeds. Each call takes the Executor's next run, so it draws afresh.
  void operator()();
  /// After a failure the outputs hold nothing of use, and `error` says what was wrong.
  [[nodiscard]] Status try_run() noexcept;
  /// The same with the noise of this run.
  [[nodiscard]] Status try_run(Generator generator) noexcept;
  /// The message for the last run, or nothing if it succeeded.
  std::string error() const;

  /// The buffers, in the order in which `compile` got the feeds and the fetches.
  Tensor input(std::size_t index) const;
  const Tensor& output(std::size_t index) const;
  /// For a Function from `compile_on_device`.
  const DeviceTensor& device_output(std::size_t index) const;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace variate
