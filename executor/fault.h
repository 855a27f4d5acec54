#pragma once

#include <string>

#include "variate/executor/function.h"
#include "variate/executor/plan.h"

namespace variate {

/// What went wrong in a run. Kernels only note it, and the text is made afterwards.
struct Fault {
  Status status = Status::ok;
  ValueId value = 0;
  /// Among the elements that the node visits, or the rows for a RowsOp.
  std::int64_t position = 0;
  /// The offending number.
  double number = 0;

  /// Keeps the fault that a plain evaluation would meet first, so that threads do not change the message.
  void note(const Fault& other) {
    if (other.status == Status::ok) return;
    if (status == Status::ok || std::pair(other.value, other.position) < std::pair(value, position))
      *this = other;
  }

  std::string describe(const Plan& plan, const Sizes& sizes) const;
};

}  // namespace variate
