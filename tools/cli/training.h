#pragma once

#include "job.h"

namespace variate::cli {

/// Throws if `--save` or `--save-model` names a file that cannot be written, or one that the job reads.
void check_destinations(const Job& job, const Options& options);

/// Runs the job `--steps` times, writes what `--save` and `--save-model` ask for, and returns the last
/// outputs.
std::vector<Tensor> run_steps(Job& job, const Options& options);

}  // namespace variate::cli
