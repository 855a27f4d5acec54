#pragma once

#include "variate/executor/binding.h"

namespace variate::cuda {

/// The kernels of one graph: a program's, or a loop's body.
struct Listing {
  /// For each step, a line for each op.
  std::vector<std::vector<std::string>> steps;
  std::string source;
};

/// What a GPU would run for a request, and then for each loop within. It needs no GPU.
std::vector<Listing> list_kernels(const PlanRequest& request);

}  // namespace variate::cuda
