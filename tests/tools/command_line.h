#pragma once

#include <sys/wait.h>

#include "tests/io/scratch.h"
#include "variate/io/json_tensor.h"

namespace variate::test {

/// Runs the real executable in a folder of its own.
struct CommandLine : Scratch {
  /// What it prints on standard output, or on standard error if it is to fail.
  std::string variate(const std::string& arguments, int status = 0) const {
    INFO(arguments);
    const int got = shell("\"$variate\" >out 2>err " + arguments);
    CHECK_MESSAGE(got == status, read("err"));
    CHECK(read(status == 0 ? "err" : "out").empty());
    return read(status == 0 ? "out" : "err");
  }

  /// The exit status of shell commands, in which $variate is the executable.
  int shell(const std::string& commands) const {
    const std::string script = "export variate='" VARIATE_EXECUTABLE "'; cd '" + path() + "' || exit\n";
    const int result = std::system((script + commands).c_str());
    return WIFEXITED(result) ? WEXITSTATUS(result) : -1;
  }
};

inline double number_at(const std::string& json, const char* key) {
  return io::tensor_from_json(io::parse_json(json).at(key)).item<double>();
}

}  // namespace variate::test
