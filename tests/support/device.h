#pragma once

namespace variate::test {

/// Whether VARIATE_TEST_DEVICE is "cuda". The GPU is then the default place for every test.
bool is_testing_a_gpu();

}  // namespace variate::test
