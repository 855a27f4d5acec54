#pragma once

#include <functional>

#include "variate/core/op.h"

namespace variate {

/// A function that a node owns, such as a loop's body. It is closed: its results depend on no input
/// but its parameters, so a pass over the outer graph never needs to look inside.
struct Subgraph {
  Exprs params;
  Exprs results;

  /// The results, built anew on `args`.
  Exprs operator()(const Exprs& args) const;
  /// The same function, for arguments that are known to pass its checks or to lend only their shapes.
  Subgraph without_checks() const;
};

Exprs placeholders(Types types);

struct Traced {
  /// Its parameters are the declared ones, then one for each capture.
  std::shared_ptr<const Subgraph> subgraph;
  /// The outer values that the function used. The owning node takes them as arguments.
  Exprs captures;
};

/// Calls `function` once, on placeholders of these types, and keeps what it builds.
Traced trace(Types params, const std::function<Exprs(const Exprs&)>& function);

}  // namespace variate
