#pragma once

#include <memory>

#include "variate/core/program.h"
#include "variate/executor/feed.h"
#include "variate/executor/machine.h"
#include "variate/executor/variables.h"

namespace variate {

/// What a back end gets for a run. The parameters of its graph are the feeds, then the program's parameters
/// that it reads from the Scope. Its results are the fetches, then the updates.
struct PlanRequest {
  /// Throws if a feed is unknown, repeated, missing or of the wrong type.
  PlanRequest(const Program& program, const Feeds& feeds, const Exprs& fetches);

  Subgraph graph;
  std::vector<Shape> input_shapes;
};

/// A digest of the powers of two that bound the feeds' dimensions. One plan serves only feeds of one class.
std::uint64_t size_class(const Feeds& feeds);

/// A program planned for some fetches and for feeds of certain names, ready for one caller.
class ProgramBinding {
 public:
  ProgramBinding(const Program& program, const Feeds& feeds, const Exprs& fetches, const BackEnd& back_end);

  /// Whether this is for the same program, Scope and fetches, and feeds of the same names and types.
  bool serves(const Program& program, const Feeds& feeds, const Exprs& fetches) const;
  /// Whether the plan can take feeds of these shapes; if so, `bind` will resize it for them.
  bool fits(const Feeds& feeds);

  /// Points the machine at the feeds and the outputs, which must outlive its runs. Empty `outputs` are made.
  void bind(const Feeds& feeds, std::vector<Tensor>& outputs);
  void bind(const Feeds& feeds, std::vector<DeviceTensor>& outputs);

  /// Runs the machine on the Scope's parameters, and writes the updates if it succeeds.
  Status run(Generator generator) noexcept;
  /// The message for a run that ended so.
  std::string describe(Status status) const;

  const Program& program() const { return program_; }
  std::uint64_t size_class() const { return size_class_; }
  Machine& machine() { return *machine_; }
  /// The tensor that the machine reads for a feed.
  const Tensor& tensor_of(const Feeds& feeds, std::size_t index) const {
    return feeds[index].is_literal ? literals_[index] : feeds[index].value;
  }

 private:
  enum class Fit { exact, untried, once_resized, refused };

  /// Returns the types of the fetches.
  Types bind_inputs(const Feeds& feeds);

  Program program_;
  std::uint64_t revision_, size_class_;
  Exprs fetches_;
  /// In the feeds' order.
  std::vector<Program::Named> inputs_;
  /// The machine's inputs and outputs are the feeds and the fetches, then these.
  Variables variables_;
  /// The inputs' shapes that it was last asked to fit, and how the machine stands to those.
  std::vector<Shape> shapes_;
  Fit fit_ = Fit::exact;
  Sizes sizes_;
  /// Plain numbers, in their inputs' dtypes.
  std::vector<Tensor> literals_;
  std::unique_ptr<Machine> machine_;
  /// Why the last run ended in `device_error`.
  std::string device_error_;
};

}  // namespace variate
