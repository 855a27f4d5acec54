#pragma once

#include "variate/executor/place.h"

namespace variate::test {

/// Whether VARIATE_TEST_DEVICE is "cuda". The GPU is then the default place for every test.
bool is_testing_a_gpu();

/// The GPU if it is being tested, and otherwise the CPU with each instruction set that it has.
std::vector<Place> places();

}  // namespace variate::test
