#pragma once
// Programs as JSON files; docs/file-format.md describes them.

#include <string>
#include <string_view>
#include <vector>

#include "variate/core/program.h"

namespace variate {

/// Reads a program file. With `fetches`, its outputs are those outputs, nodes or inputs of the file.
Program load_program(const std::string& path, const std::vector<std::string>& fetches = {});
/// The same, and gives each of `wanted` the value that has its name in the file.
Program load_program(const std::string& path, const std::vector<std::string>& fetches,
                     std::vector<Program::Named>& wanted);

/// Writes the program's inputs, parameters, updates and outputs, and the nodes that they depend on. Once
/// loaded, it gives the same bits under the same seed. A path that ends in ".npz" keeps large tensors in
/// binary. The file is replaced in one step, or else left as it was.
void save_program(const std::string& path, const Program& program);

/// The same two for a file's text.
Program program_from_json(std::string_view text, const std::vector<std::string>& fetches = {});
std::string program_to_json(const Program& program);

}  // namespace variate
