#pragma once

#include "variate/fit/flat_model.h"

namespace variate {

/// For a message: the first row whose term of the objective is not finite at the point or just beside it,
/// with its data. Empty if there is none. Throws if a check fails.
std::string describe_bad_row(FlatModel& model, std::vector<double> point);

}  // namespace variate
