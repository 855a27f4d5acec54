#pragma once
// The parts of a program file that say how it is trained.

#include "variate/fit/initializers.h"
#include "variate/io/node_reader.h"

namespace variate::io {

/// A parameter's "init": a literal, a node's name, or an initializer with its settings.
Initializer read_initializer(const Json& json, const NodeReader& reader);

/// Adds the updates of the file's "optimizer" to the current Program.
void read_optimizer(const Json& json, const NodeReader& reader);

}  // namespace variate::io
