#pragma once
// Recognizing a node by what its op does.

#include "variate/core/op.h"

namespace variate {

/// Whether a node of kind `read` or `accumulate` finds its partners by an index: a gather or a scatter.
inline bool has_index(const Node& node) { return node.op.operand_count(node) > 1; }
inline bool is_gather(const Expr& x) { return x->op.kind == Kind::read && has_index(*x.node()); }
inline bool is_scatter(const Expr& x) { return x->op.kind == Kind::accumulate && has_index(*x.node()); }

/// Whether it is what the function of that name builds. A `size` that is static is a constant instead.
bool is_after(const Expr& x);
bool is_broadcast_to(const Expr& x);
bool is_size(const Expr& x);

}  // namespace variate
