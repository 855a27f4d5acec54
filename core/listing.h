#pragma once

#include <string>

#include "variate/core/program.h"

namespace variate {

/// A listing for people to read: a line for each input, parameter, node, update and output. A Program holds
/// only the nodes that its updates and outputs depend on; `fetches` adds others.
std::string to_string(const Program& program, const Exprs& fetches = {});

}  // namespace variate
