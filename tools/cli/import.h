#pragma once

#include <string>

#include "job.h"

namespace variate::cli {

/// Converts the Paddle model `program` to the program file `save_model`, and lists its inputs and outputs.
std::string import_model(const Options& options);

}  // namespace variate::cli
