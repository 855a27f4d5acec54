#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <string_view>

#include "tests/support/device.h"

bool variate::test::is_testing_a_gpu() {
  const char* device = std::getenv("VARIATE_TEST_DEVICE");
  return device != nullptr && std::string_view(device) == "cuda";
}

std::vector<variate::Place> variate::test::places() {
  if (is_testing_a_gpu()) return {Place(CUDAPlace{})};
  std::vector<Place> all;
  for (const std::string& set : instruction_sets()) all.emplace_back(CPUPlace{.instruction_set = set});
  return all;
}

int main(int argc, char** argv) {
  if (variate::test::is_testing_a_gpu()) variate::set_default_place(variate::CUDAPlace{});
  return doctest::Context(argc, argv).run();
}
