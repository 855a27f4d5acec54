#include "tests/support/checks.h"
#include "tests/tools/command_line.h"

namespace variate::test {
namespace {

TEST_CASE_FIXTURE(CommandLine, "with no GPU, explain compiles the kernels and run is refused") {
  setenv("VARIATE_CUDA_CACHE", "", 1);
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  const std::string job = " '" + project_file("examples/lifetimes.json") + "' --feeds '" +
                          project_file("examples/lifetimes.csv") +
                          "' --feed loc=5.5 --feed scale=1 --device cuda";
  const std::string listing = variate("explain" + job);
  check_holds(listing, "compiled for sm_90");
  check_holds(listing, "op::Log::eval(");
  check_holds(listing, "Nothing was run or timed");
  check_holds(variate("run" + job, 1), "there is no GPU to run on: ");

  setenv("VARIATE_NVRTC", path("missing.so").c_str(), 1);
  check_holds(variate("explain" + job, 1), "cannot load NVRTC");
  unsetenv("VARIATE_NVRTC");
}

}  // namespace
}  // namespace variate::test
