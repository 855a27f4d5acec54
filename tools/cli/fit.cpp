#include "variate/fit/fit.h"

#include <fmt/ranges.h>

#include "commands.h"
#include "destinations.h"
#include "job.h"
#include "variate/core/fail.h"
#include "variate/executor/scope.h"
#include "variate/io/checkpoint.h"
#include "variate/io/json_tensor.h"

namespace variate::cli {
namespace {

std::string by_parameter(const Fit& found, Tensor Estimate::*column) {
  std::vector<std::string> members;
  members.reserve(found.estimates.size());
  for (const Estimate& estimate : found.estimates)
    members.push_back(io::json_string(estimate.name) + ": " + io::tensor_to_json(estimate.*column));
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

std::string to_json(const Fit& found) {
  return fmt::format(R"({{
  "converged": {},
  "message": {},
  "objective": {},
  "estimates": {},
  "standard_errors": {},
  "level": {},
  "low": {},
  "high": {},
  "covariance": {}
}}
)",
                     found.converged, io::json_string(found.message),
                     io::tensor_to_json(Tensor(found.objective)), by_parameter(found, &Estimate::value),
                     by_parameter(found, &Estimate::standard_error), found.level,
                     by_parameter(found, &Estimate::low), by_parameter(found, &Estimate::high),
                     io::tensor_to_json(found.covariance));
}

}  // namespace

std::string fit(const Options& options) {
  const Job job(options);
  on_all_ranks(options, [&] { check_destinations(job.program, options); });
  const Fit found = at_place(options.program, [&] {
    return variate::fit(job.program, job.fetches[0], job.feeds, {options.level, job.executor});
  });
  std::string results = options.json ? to_json(found) : to_string(found);
  if (!found.converged)
    throw Unfinished(fmt::format("{}: the fit did not converge: {}", options.program, found.message),
                     results);
  if (options.save.empty()) return results;
  for (const Estimate& estimate : found.estimates) global_scope().set(estimate.name, estimate.value);
  save_parameters(options.save, job.program);
  return results;
}

}  // namespace variate::cli
