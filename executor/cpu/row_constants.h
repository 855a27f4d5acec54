#pragma once

#include "variate/executor/cpu/kernels.h"
#include "variate/executor/plan.h"

namespace variate::cpu {

/// A loop with long rows can take one row at a time. A number that is broadcast along the row then need not
/// be copied: elementwise members take it as one element that stands for all.
Plan with_row_constants(Plan plan, const Kernels& kernels);

/// Whether the step relies on taking one row at a time.
bool has_row_constants(const Step& step, const Plan& plan);

}  // namespace variate::cpu
