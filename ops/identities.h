#pragma once

#include "variate/core/expr.h"

namespace variate {

/// A cheaper form of an elementwise node, or the node itself. The form may have a smaller shape that
/// broadcasts to the node's. No identity changes an infinity or a NaN.
Expr apply_identities(const Expr& node);

/// The operand of a negation; undefined for any other node.
Expr negated(const Expr& x);

/// `x` without the negations around it. An even function that is given this is shared between x and -x.
Expr up_to_sign(const Expr& x);

/// Which arguments, by being 0 or false, make an elementwise result so too, whatever the others are.
enum class Zeros { none, first, either, both };

struct ZeroRule {
  Zeros from = Zeros::none;
  /// Such a zero has no sign to keep: it is false, or a strong zero.
  bool is_unsigned = false;
};

ZeroRule zero_rule(const Expr& node);

}  // namespace variate
