#include <filesystem>

#include "commands.h"
#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/io/paddle/import.h"
#include "variate/io/program_file.h"

namespace variate::cli {

std::string import_model(const Options& options) {
  const PaddleFiles files(options.program);
  for (const std::string& source : {files.program, files.weights}) {
    if (std::error_code absent; std::filesystem::equivalent(source, options.save_model, absent))
      fail("{}: this is a file of the model itself; give --output another name", options.save_model);
  }
  const Program program = import_paddle(options.program);
  save_program(options.save_model, program);

  std::string text;
  const auto describe = [&](const char* role, const Program::Named& each) {
    text += fmt::format("{:6} {} {} {}\n", role, excerpt(each.name), each.value.dtype(), each.value.shape());
  };
  for (const Program::Named& input : program.inputs()) describe("input", input);
  for (const Program::Named& output : program.outputs()) describe("output", output);
  return text;
}

}  // namespace variate::cli
