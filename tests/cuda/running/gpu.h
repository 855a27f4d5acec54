#pragma once

#include "tests/cuda/stand_in/stand_in.h"
#include "tests/support/checks.h"
#include "tests/support/device.h"

namespace variate::test {

/// A real GPU if the tests were asked to run on one, and otherwise the stand-in.
CUDAPlace gpu();

/// For a test that asks the stand-in what was done.
inline auto stand_in_only() { return doctest::skip(is_testing_a_gpu()); }

/// Runs on the GPU and on the CPU with the same noise, and compares the results or the errors. Returns the
/// error's message, as `error_of` does.
std::string check_against_cpu(Executor& executor, const Program& program, const Feeds& feeds,
                              const Exprs& fetches);

}  // namespace variate::test
