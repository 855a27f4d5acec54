#pragma once
// Elementwise arithmetic, with NumPy's broadcasting.

#include "variate/core/caller.h"
#include "variate/core/primitives.h"

namespace variate {

Expr subtract(const Expr& x, const Expr& y);
Expr multiply(const Expr& x, const Expr& y);
/// Always a float, for integers too.
Expr divide(const Expr& x, const Expr& y);
/// The product, but 0 if either factor is, even against infinity or NaN.
Expr strong_multiply(const Expr& x, const Expr& y);
/// The quotient, but 0 if x is, even over 0 or NaN.
Expr strong_divide(const Expr& x, const Expr& y);
Expr negative(const Expr& x);
Expr square(const Expr& x);
Expr sqrt(const Expr& x);
Expr reciprocal(const Expr& x);
/// Its slope at 0 is 0.
Expr abs(const Expr& x);
Expr sign(const Expr& x);
Expr floor(const Expr& x);
Expr ceil(const Expr& x);
/// NaN if either is. On a tie the gradient goes to y.
Expr minimum(const Expr& x, const Expr& y, Caller caller = Caller::here());
Expr maximum(const Expr& x, const Expr& y, Caller caller = Caller::here());
Expr relu(const Expr& x);
/// At either end the gradient goes to x.
Expr clip(const Expr& x, const Expr& min, const Expr& max, Caller caller = Caller::here());

inline Expr operator+(const Operand& x, const Operand& y) { return at_line(add, x, y); }
inline Expr operator-(const Operand& x, const Operand& y) { return at_line(subtract, x, y); }
inline Expr operator*(const Operand& x, const Operand& y) { return at_line(multiply, x, y); }
inline Expr operator/(const Operand& x, const Operand& y) { return at_line(divide, x, y); }
inline Expr operator-(const Expr& x) { return negative(x); }
inline Expr& operator+=(Expr& x, const Operand& y) { return x = at_line(add, {x, y.caller}, y); }
inline Expr& operator-=(Expr& x, const Operand& y) { return x = at_line(subtract, {x, y.caller}, y); }
inline Expr& operator*=(Expr& x, const Operand& y) { return x = at_line(multiply, {x, y.caller}, y); }
inline Expr& operator/=(Expr& x, const Operand& y) { return x = at_line(divide, {x, y.caller}, y); }

}  // namespace variate
