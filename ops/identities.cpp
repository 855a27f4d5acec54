#include "variate/ops/identities.h"

#include <cmath>

#include "variate/ops/arithmetic_ops.h"
#include "variate/ops/define_elementwise.h"
#include "variate/ops/elementary.h"
#include "variate/ops/elementary_ops.h"
#include "variate/ops/logic_ops.h"
#include "variate/ops/promotion.h"

namespace variate {
namespace {

/// The value of a constant with one element, and NaN for any other node.
double number(const Expr& x) {
  const Tensor* value = constant_value(x);
  return value != nullptr && value->size() == 1 ? value->item<double>() : math::not_a_number;
}

bool is_number(const Expr& x) { return !std::isnan(number(x)); }
bool is_ordinary_number(const Expr& x) { return std::isfinite(number(x)) && number(x) != 0; }

bool is_cast(const Expr& node) {
  return node->op.kind == Kind::elementwise &&
         static_cast<const ElementwiseOp&>(node->op).typing == op::Typing::conversion;
}

/// As counts and classes are, on their way into a density.
bool is_converted_integer(const Expr& x) { return is_cast(x) && !is_float(x->args[0].dtype()); }

bool is_modest_power_of_two(const Expr& x) {
  int exponent = 0;
  return std::abs(std::frexp(number(x), &exponent)) == 0.5 && std::abs(exponent) < 50;
}

/// Negations move outwards through products and quotients, until a sum or a constant absorbs them.
Expr hoist_negation(const Expr& node, const Expr& x, const Expr& y) {
  if (const Expr inner = negated(x); inner.defined()) {
    return is_number(y) ? node->op.apply({inner, -y}) : -node->op.apply({inner, y});
  }
  if (const Expr inner = negated(y); inner.defined()) {
    return is_number(x) ? node->op.apply({-x, inner}) : -node->op.apply({x, inner});
  }
  return node;
}

/// One order for commuting operands, so that equal nodes can be shared: constants last, else older first.
bool out_of_order(const Expr& x, const Expr& y) {
  return is_number(x) != is_number(y) ? is_number(x) : x->serial > y->serial;
}

/// Applies a rule to the operands in that order. The node is built again only if the rule finds nothing.
template <class Rule>
Expr commuting(const Expr& node, Rule rule) {
  const Expr &x = node->args[0], &y = node->args[1];
  if (!out_of_order(x, y)) return rule(node, x, y);
  const Expr simpler = rule(node, y, x);
  return same_node(simpler, node) ? node->op.apply({y, x}) : simpler;
}

Expr simplify_add(const Expr& node, const Expr& x, const Expr& y) {
  if (const Expr inner = negated(y); inner.defined()) return x - inner;
  if (const Expr inner = negated(x); inner.defined()) return y - inner;
  return node;
}

Expr simplify_subtract(const Expr& node, const Expr& x, const Expr& y) {
  if (number(y) == 0 && !std::signbit(number(y))) return x;
  const Expr inner = negated(y);
  return inner.defined() ? x + inner : node;
}

/// Whether x * a * b overflows just when x * (a * b) does. Powers of two keep the rounding the same too.
bool merge_safely(const Expr& a, const Expr& b) {
  return is_modest_power_of_two(a) && is_modest_power_of_two(b) &&
         (std::abs(number(a)) <= 1 || std::abs(number(b)) >= 1);
}

bool picks_numbers(const Expr& x) {
  return is<op::Where>(x) && is_number(x->args[1]) && is_number(x->args[2]);
}

/// `strong(x)`, for a strong op's operand x that picks 0 or another number, as the gradient of a sum does
/// behind a mask. The choice moves outwards, and its number folds. Undefined for any other x.
template <class Strong>
Expr with_mask_outside(const Expr& x, Strong strong) {
  if (!picks_numbers(x) || (number(x->args[1]) == 0) == (number(x->args[2]) == 0)) return {};
  const bool first_is_zero = number(x->args[1]) == 0;
  const Expr &factor = x->args[first_is_zero ? 2 : 1], inner = strong(abs(factor));
  const Expr outer = first_is_zero ? where(x->args[0], 0, inner) : where(x->args[0], inner, 0);
  return number(factor) < 0 ? -outer : outer;
}

Expr simplify_product(const Expr& node, const Expr& x, const Expr& y) {
  if (number(y) == 1) return x;
  if (number(y) == -1) return -x;
  if (is<op::StrongMultiply>(node)) {
    if (number(y) == 0) return y;
    if (is_ordinary_number(y) || x.node() == y.node()) return x * y;
    const bool is_first = picks_numbers(x);
    const auto times = [&](const Expr& factor) { return strong_multiply(is_first ? y : x, factor); };
    if (Expr moved = with_mask_outside(is_first ? x : y, times); moved.defined()) return moved;
  }
  if (is<op::Multiply>(node) && is_number(y)) {
    if (is<op::Multiply>(x) && merge_safely(x->args[1], y)) return x->args[0] * (x->args[1] * y);
    if (picks_numbers(x)) return where(x->args[0], x->args[1] * y, x->args[2] * y);
  }
  return hoist_negation(node, x, y);
}

Expr simplify_quotient(const Expr& node, const Expr& x, const Expr& y) {
  if (is<op::StrongDivide>(node)) {
    if (number(x) == 0) return x;
    if (is_ordinary_number(x) || is_ordinary_number(y)) return x / y;
    const auto over = [&](const Expr& factor) { return strong_divide(factor, y); };
    if (Expr moved = with_mask_outside(x, over); moved.defined()) return moved;
  }
  // Multiplying by the reciprocal rounds twice, so x / x could miss 1; for a power of two it is exact.
  if (is_modest_power_of_two(y)) return x * reciprocal(y);
  return hoist_negation(node, x, y);
}

Expr simplify_negative(const Expr& node, const Expr& x) {
  if (Expr inner = negated(x); inner.defined()) return inner;
  return is<op::Multiply>(x) && is_number(x->args[1]) ? x->args[0] * -x->args[1] : node;
}

Expr simplify_pow(const Expr& node, const Expr& x, const Expr& y) {
  if (number(y) == 1) return x;
  if (number(y) == 2) return square(x);
  return number(y) == -1 ? reciprocal(x) : node;
}

/// Two tests of the form `Compare(a, x)` and `Compare(x, b)` on floats, as `range(x, a, b)`. Undefined for
/// any other two.
template <class Compare, class Range>
Expr as_range(const Expr& first, const Expr& second, Range range) {
  if (!is<Compare>(first) || !is<Compare>(second) || !is_float(first->args[0].dtype())) return {};
  const Exprs &p = first->args, &q = second->args;
  if (same_node(p[1], q[0])) return range(p[1], p[0], q[1]);
  return same_node(q[1], p[0]) ? range(q[1], q[0], p[1]) : Expr();
}

Expr merged_comparisons(const Expr& node, const Expr& x, const Expr& y) {
  if (is<op::LogicalAnd>(node)) return as_range<op::LessEqual>(x, y, apply<op::WithinOrAt, Expr, Expr, Expr>);
  return as_range<op::LessThan>(x, y, [](const Expr& tested, const Expr& high, const Expr& low) {
    return apply<op::Outside>(tested, low, high);
  });
}

Expr simplify_connective(const Expr& node, const Expr& x, const Expr& y) {
  const double neutral = is<op::LogicalAnd>(node) ? 1 : 0;
  if (number(y) == neutral || x.node() == y.node()) return x;
  if (is_number(y)) return y;
  const Expr merged = merged_comparisons(node, x, y);
  return merged.defined() ? merged : node;
}

Expr simplify_less_than(const Expr& node, const Expr& x, const Expr& y) {
  if (!is<op::Floor>(x) || !same_node(x->args[0], y)) return node;
  return is_converted_integer(y) ? Expr(false) : apply<op::HasFraction>(y);
}

Expr simplify_where(const Expr& node, const Expr& condition, const Expr& x, const Expr& y) {
  if (number(condition) == 1 || x.node() == y.node()) return x;
  if (number(condition) == 0) return y;
  return is<op::LogicalNot>(condition) ? where(condition->args[0], y, x) : node;
}

/// Whether x is a constant, or picks among constants in up to so many steps.
bool is_made_of_constants(const Expr& x, int steps) {
  if (constant_value(x) != nullptr) return x.shape().size() == 1;
  return steps > 0 && is<op::Where>(x) && is_made_of_constants(x->args[1], steps - 1) &&
         is_made_of_constants(x->args[2], steps - 1);
}

Expr simplify_cast(const Expr& node, const Expr& x) {
  if (x.dtype() == node.dtype()) return x;
  if (is<op::Where>(x) && is_made_of_constants(x, 2) && is_float(node.dtype()))
    return where(x->args[0], cast(x->args[1], node.dtype()), cast(x->args[2], node.dtype()));
  const bool counts = x.dtype() == DType::boolean && is_float(node.dtype());
  return counts ? where(x, cast(1, node.dtype()), 0) : node;
}

}  // namespace

Expr negated(const Expr& x) { return is<op::Negative>(x) ? x->args[0] : Expr(); }

Expr up_to_sign(const Expr& x) {
  const Expr* inner = &x;
  while (is<op::Negative>(*inner) && is_float(x.dtype())) inner = &(*inner)->args[0];
  return *inner;
}

ZeroRule zero_rule(const Expr& node) {
  if (is<op::StrongMultiply>(node) || is<op::LogicalAnd>(node)) return {Zeros::either, true};
  if (is<op::StrongDivide>(node)) return {Zeros::first, true};
  if (is<op::Add>(node) || is<op::Subtract>(node)) return {Zeros::both};
  const bool scales = (is<op::Multiply>(node) || is<op::Divide>(node)) && is_ordinary_number(node->args[1]);
  return {scales || is<op::Negative>(node) || is_cast(node) ? Zeros::first : Zeros::none};
}

Expr apply_identities(const Expr& node) {
  const Exprs& args = node->args;
  if (is<op::Add>(node)) return commuting(node, simplify_add);
  if (is<op::Subtract>(node)) return simplify_subtract(node, args[0], args[1]);
  if (is<op::Multiply>(node) || is<op::StrongMultiply>(node)) return commuting(node, simplify_product);
  if (is<op::Divide>(node) || is<op::StrongDivide>(node)) return simplify_quotient(node, args[0], args[1]);
  if (is<op::Negative>(node)) return simplify_negative(node, args[0]);
  if (is<op::Minimum>(node) && number(args[1]) == math::infinity) return args[0];
  if (is<op::Maximum>(node) && number(args[1]) == -math::infinity) return args[0];
  if (is<op::Pow>(node)) return simplify_pow(node, args[0], args[1]);
  if (is<op::LogicalAnd>(node) || is<op::LogicalOr>(node)) return commuting(node, simplify_connective);
  if (is<op::LessThan>(node)) return simplify_less_than(node, args[0], args[1]);
  if (is<op::IsNan>(node) && is_converted_integer(args[0])) return false;
  if (is<op::Where>(node)) return simplify_where(node, args[0], args[1], args[2]);
  if ((is<op::Square>(node) || is<op::Abs>(node)) && is<op::Negative>(args[0]))
    return node->op.apply(args[0]->args);
  return is_cast(node) ? simplify_cast(node, args[0]) : node;
}

}  // namespace variate
