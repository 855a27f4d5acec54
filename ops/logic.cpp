#include "variate/ops/logic.h"

#include "variate/ops/builtins.h"
#include "variate/ops/define_elementwise.h"
#include "variate/ops/logic_ops.h"

namespace variate {

Expr equal(const Expr& x, const Expr& y) { return apply<op::Equal>(x, y); }
Expr not_equal(const Expr& x, const Expr& y) { return apply<op::NotEqual>(x, y); }
Expr less_than(const Expr& x, const Expr& y) { return apply<op::LessThan>(x, y); }
Expr less_equal(const Expr& x, const Expr& y) { return apply<op::LessEqual>(x, y); }
Expr within(const Expr& x, const Expr& low, const Expr& high) { return apply<op::Within>(x, low, high); }
Expr isfinite(const Expr& x) { return apply<op::IsFinite>(x); }
Expr isnan(const Expr& x) { return apply<op::IsNan>(x); }
Expr logical_and(const Expr& x, const Expr& y) { return apply<op::LogicalAnd>(x, y); }
Expr logical_or(const Expr& x, const Expr& y) { return apply<op::LogicalOr>(x, y); }
Expr logical_not(const Expr& x) { return apply<op::LogicalNot>(x); }
Expr where(const Expr& condition, const Expr& x, const Expr& y, Caller caller) {
  const CallerScope scope(caller);
  return apply<op::Where>(condition, x, y);
}

Expr greater_than(const Expr& x, const Expr& y) { return less_than(y, x); }
Expr greater_equal(const Expr& x, const Expr& y) { return less_equal(y, x); }

void register_logic(Registry& registry) {
  register_elementwise(registry, op::Logic{});
  register_composite(registry, {"greater_than", "x y"}, greater_than);
  register_composite(registry, {"greater_equal", "x y"}, greater_equal);
}

}  // namespace variate
