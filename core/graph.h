#pragma once
// Walking and rewriting graphs, without recursion.

#include <functional>
#include <unordered_map>

#include "variate/core/expr.h"

namespace variate {

template <class T>
using NodeMap = std::unordered_map<const Node*, T>;

/// Every node that `roots` depend on, each after its arguments. The walk lists a node for which `stop`
/// holds, but does not go on to its arguments.
Exprs topological_order(const Exprs& roots, const std::function<bool(const Expr&)>& stop = {});

/// `node` with other arguments, or `node` itself if they are the same.
Expr with_args(const Expr& node, Exprs&& args);

/// Makes a node's replacement from the node and the replacements of its arguments.
using RewriteRule = std::function<Expr(const Expr& node, Exprs&& args)>;

/// Replaces every node from the leaves up, and returns the replacements of `roots`. Nodes in `given` are
/// replaced as it says. New nodes, and any error, keep the origin of the node that they replace.
Exprs rewrite(const Exprs& roots, const RewriteRule& rule, const NodeMap<Expr>& given = {});

}  // namespace variate
