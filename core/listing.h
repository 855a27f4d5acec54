#pragma once

#include <string>

#include "variate/core/program.h"

namespace variate {

/// A listing for people to read: a line for each input, parameter, node, update and output. A Program holds
/// only the nodes that its updates and outputs depend on; `fetches` adds others.
std::string to_string(const Program& program, const Exprs& fetches = {});

/// The same graph in Graphviz's DOT language. Nodes of one origin share a frame, and subgraphs stay closed.
std::string to_dot(const Program& program, const Exprs& fetches = {});

/// A name as listings show it: bare, unless it needs an escape or could be taken for a node's.
std::string shown(std::string_view name);

}  // namespace variate
