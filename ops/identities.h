#pragma once

#include "variate/core/expr.h"

namespace variate {

/// A cheaper form of an elementwise node, or the node itself. The form may have a smaller shape that
/// broadcasts to the node's. No identity changes an infinity or a NaN.
Expr apply_identities(const Expr& node);

/// The operand of a negation; undefined for any other node.
Expr negated(const Expr& x);

}  // namespace variate
