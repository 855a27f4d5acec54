#pragma once

#include <optional>

#include "variate/executor/executor.h"

namespace variate {

/// The feeds, with an even sample of the rows of those that are longest along a first dimension of -1.
/// Nothing if they are too short for a sample to save time, or are on a GPU. If the executor has ranks, their
/// rows count together, so that all decide alike.
std::optional<Feeds> row_sample(const Program& program, Feeds feeds, Executor executor);

}  // namespace variate
