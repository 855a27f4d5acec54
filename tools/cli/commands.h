#pragma once
// Each command returns what to print.

#include <string>

#include "job.h"
#include "variate/core/error.h"

namespace variate::cli {

std::string run(const Options& options);
std::string bench(const Options& options);
std::string explain(const Options& options);
std::string show(const Options& options);
std::string fit(const Options& options);

/// A command that failed, but has results to print all the same.
struct Unfinished : Error {
  Unfinished(const std::string& message, std::string results) : Error(message), results(std::move(results)) {}
  std::string results;
};

}  // namespace variate::cli
