#pragma once

#include <vector>

#include "variate/executor/cpu/target.h"
#include "variate/executor/fault.h"
#include "variate/executor/profile.h"
#include "variate/ops/draw_op.h"

namespace variate::cpu {

/// Where a value is while it is in memory.
struct Buffer {
  std::byte* data = nullptr;
  /// A feed or an output, whose address changes from run to run.
  bool is_external = false;
  /// The bytes past its end that a kernel may touch.
  std::int64_t padding = 0;
};

/// What the stages of one Machine share.
struct Context {
  const Plan& plan;
  Target target;
  /// By ValueId.
  std::vector<Buffer> buffers;
};

/// One step of a plan, ready to run.
class Stage {
 public:
  virtual ~Stage() = default;

  /// The scratch memory that it needs, which the stages of a Machine share.
  virtual std::int64_t scratch_bytes() const { return 0; }
  /// The memory that it holds for itself, at the present sizes.
  virtual std::int64_t own_bytes() const { return 0; }
  /// Called once, when the buffers inside the workspace have their addresses.
  virtual void attach(std::byte* /*scratch*/) {}
  virtual void resize(const Sizes& sizes) = 0;
  virtual Status run(const RunKey& key) noexcept = 0;
  /// After a run that failed.
  virtual std::string describe_fault(const Sizes& sizes) const = 0;
  /// How it divides its work at the present sizes.
  virtual StepProfile outline(const Sizes& /*sizes*/) const { return {}; }
};

}  // namespace variate::cpu
