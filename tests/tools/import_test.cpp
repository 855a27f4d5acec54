#include "tests/support/checks.h"
#include "tests/tools/command_line.h"

namespace variate::test {

TEST_CASE_FIXTURE(CommandLine, "import writes a program file of either kind, and never over the model") {
  REQUIRE(shell("cp '" + project_file("examples") + "'/paddle_model.* .") == 0);
  const std::string original = read("paddle_model.json"), feeds = " --feed x=[[0.25,-0.5]] --feed y=[1]";
  check_holds(variate("import paddle_model -o text.json"), "input  'x' float64 [-1, 2]");
  variate("import paddle_model.json -o binary.npz");
  check_holds(variate("run text.json" + feeds), "[-5.63852");
  CHECK(variate("run binary.npz" + feeds) == variate("run text.json" + feeds));

  check_holds(variate("import paddle_model -o ./paddle_model.json", 1), "a file of the model itself");
  CHECK(read("paddle_model.json") == original);
  check_holds(variate("import absent -o text.json", 1), "absent.json: cannot open");
  variate("import paddle_model", 2);
}

}  // namespace variate::test
