#pragma once
// Each command returns what to print.

#include <string>

#include "options.h"
#include "variate/core/error.h"

namespace variate::cli {

std::string run(const Options& options);
std::string bench(const Options& options);
std::string explain(const Options& options);
std::string show(const Options& options);
std::string fit(const Options& options);
std::string check_grad(const Options& options);
/// Converts the Paddle model `program` to the program file `save_model`.
std::string import_model(const Options& options);
std::string list(const Options& options);
std::string help(const Options& options);
std::string schema(const Options& options);

/// What `list` sorts the registries into.
inline const std::vector<std::string> groups{"ops", "families", "transforms", "methods"};

/// A command that failed, but has results to print all the same.
struct Unfinished : Error {
  Unfinished(const std::string& message, std::string results) : Error(message), results(std::move(results)) {}
  std::string results;
};

}  // namespace variate::cli
