#pragma once
// Where results go. It is settled before the run, so that a bad path costs nothing.

#include "options.h"

namespace variate::cli {

/// Throws if an option names a file that cannot be written, or one that the command uses. Makes `--out-dir`.
void check_destinations(const Program& program, const Options& options);

/// An output's file under `--out-dir`.
std::string output_path(const std::string& name, const Options& options);

}  // namespace variate::cli
