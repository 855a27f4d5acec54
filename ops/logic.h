#pragma once
// Comparisons, boolean logic and selection.

#include "variate/core/caller.h"

namespace variate {

Expr equal(const Expr& x, const Expr& y);
Expr not_equal(const Expr& x, const Expr& y);
Expr less_than(const Expr& x, const Expr& y);
Expr less_equal(const Expr& x, const Expr& y);
Expr greater_than(const Expr& x, const Expr& y);
Expr greater_equal(const Expr& x, const Expr& y);
/// low < x < high, in one step.
Expr within(const Expr& x, const Expr& low, const Expr& high);
Expr isfinite(const Expr& x);
Expr isnan(const Expr& x);
Expr logical_and(const Expr& x, const Expr& y);
Expr logical_or(const Expr& x, const Expr& y);
Expr logical_not(const Expr& x);
/// The branch that is not picked adds exactly 0 to a gradient, even where its own slope is infinite or NaN.
Expr where(const Expr& condition, const Expr& x, const Expr& y, Caller caller = Caller::here());

inline Expr operator==(const Operand& x, const Operand& y) { return at_line(equal, x, y); }
inline Expr operator!=(const Operand& x, const Operand& y) { return at_line(not_equal, x, y); }
inline Expr operator<(const Operand& x, const Operand& y) { return at_line(less_than, x, y); }
inline Expr operator<=(const Operand& x, const Operand& y) { return at_line(less_equal, x, y); }
inline Expr operator>(const Operand& x, const Operand& y) { return at_line(greater_than, x, y); }
inline Expr operator>=(const Operand& x, const Operand& y) { return at_line(greater_equal, x, y); }
inline Expr operator&&(const Operand& x, const Operand& y) { return at_line(logical_and, x, y); }
inline Expr operator||(const Operand& x, const Operand& y) { return at_line(logical_or, x, y); }
inline Expr operator!(const Expr& x) { return logical_not(x); }

}  // namespace variate
