#include "variate/ops/arithmetic.h"

#include "variate/ops/arithmetic_ops.h"
#include "variate/ops/builtins.h"
#include "variate/ops/define_elementwise.h"

namespace variate {

Expr add(const Expr& x, const Expr& y) { return apply<op::Add>(x, y); }
Expr subtract(const Expr& x, const Expr& y) { return apply<op::Subtract>(x, y); }
Expr multiply(const Expr& x, const Expr& y) { return apply<op::Multiply>(x, y); }
Expr divide(const Expr& x, const Expr& y) { return apply<op::Divide>(x, y); }
Expr strong_multiply(const Expr& x, const Expr& y) { return apply<op::StrongMultiply>(x, y); }
Expr strong_divide(const Expr& x, const Expr& y) { return apply<op::StrongDivide>(x, y); }
Expr negative(const Expr& x) { return apply<op::Negative>(x); }
Expr square(const Expr& x) { return apply<op::Square>(x); }
Expr sqrt(const Expr& x) { return apply<op::Sqrt>(x); }
Expr reciprocal(const Expr& x) { return apply<op::Reciprocal>(x); }
Expr abs(const Expr& x) { return apply<op::Abs>(x); }
Expr sign(const Expr& x) { return apply<op::Sign>(x); }
Expr floor(const Expr& x) { return apply<op::Floor>(x); }
Expr ceil(const Expr& x) { return apply<op::Ceil>(x); }
Expr minimum(const Expr& x, const Expr& y, Caller caller) {
  const CallerScope scope(caller);
  return apply<op::Minimum>(x, y);
}
Expr maximum(const Expr& x, const Expr& y, Caller caller) {
  const CallerScope scope(caller);
  return apply<op::Maximum>(x, y);
}

Expr relu(const Expr& x) { return maximum(x, 0); }

Expr clip(const Expr& x, const Expr& min, const Expr& max, Caller caller) {
  const CallerScope scope(caller);
  return minimum(max, maximum(min, x));
}

void register_arithmetic(Registry& registry) {
  register_elementwise(registry, op::Arithmetic{});
  register_composite(registry, {"relu", "x"}, relu);
  registry.add({"clip", "x min? max?"}, [](const Exprs& x, const Attrs&) {
    const Expr raised = x.size() > 1 && x[1].defined() ? maximum(x[1], x[0]) : x[0];
    return x.size() > 2 ? minimum(x[2], raised) : raised;
  });
}

}  // namespace variate
