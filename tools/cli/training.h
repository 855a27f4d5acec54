#pragma once

#include "job.h"

namespace variate::cli {

/// Runs the job `--steps` times, writes what `--save` and `--save-model` ask for, and returns the last
/// outputs.
Feeds run_steps(Job& job, const Options& options);

}  // namespace variate::cli
