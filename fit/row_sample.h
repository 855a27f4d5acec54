#pragma once

#include <optional>

#include "variate/core/program.h"
#include "variate/executor/feed.h"

namespace variate {

/// The feeds, with an even sample of the rows of those that are longest along a first dimension of -1.
/// Nothing if they are too short for a sample to save time, or are on a GPU.
std::optional<Feeds> row_sample(const Program& program, Feeds feeds);

}  // namespace variate
