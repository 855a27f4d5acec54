#pragma once
// Running the nodes of kind `loop` (see ops/loops.h), on any back end.

#include "variate/executor/machine.h"

namespace variate {

/// What a back end lends to a Repetition. Its own memory, the host's or not, goes by `Memory::device`.
struct RepetitionServices {
  /// Makes the Machine for a subgraph.
  BackEnd back_end;
  /// Where a value of the plan is during this run.
  std::function<std::byte*(ValueId)> address;
  std::function<std::shared_ptr<std::byte[]>(std::int64_t bytes)> allocate;
  /// Complete when it returns.
  std::function<void(std::byte* to, Memory, const std::byte* from, Memory, std::int64_t bytes)> copy;
};

/// The step of a plan that holds a loop's node and then its results. Each subgraph runs on a Machine of its
/// own.
class Repetition {
 public:
  /// The plan must outlive the result.
  static std::unique_ptr<Repetition> make(const Plan& plan, const Step& step, RepetitionServices services);
  virtual ~Repetition() = default;

  virtual void resize(const Sizes& sizes) = 0;
  /// Allocates nothing, however many passes there are.
  virtual Status run(const RunKey& key) = 0;
  /// After a run that failed.
  virtual std::string describe_fault() const = 0;
  /// Its buffers, and the workspaces of its Machines.
  virtual std::int64_t own_bytes() const = 0;
};

}  // namespace variate
