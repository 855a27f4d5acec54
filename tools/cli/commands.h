#pragma once
// Each command returns what to print.

#include <string>

#include "job.h"

namespace variate::cli {

std::string run(const Options& options);
std::string bench(const Options& options);
std::string explain(const Options& options);
std::string show(const Options& options);

}  // namespace variate::cli
