#pragma once

#include "options.h"

namespace variate::cli {

/// Joins the processes that mpirun started, until the options are destroyed. Returns whether this is the
/// first, which alone prints and writes files; the options of the others lose their destinations.
bool join_ranks(Options& options);

}  // namespace variate::cli
