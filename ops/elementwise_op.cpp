#include "variate/ops/kinds.h"

#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/identities.h"
#include "variate/ops/promotion.h"

namespace variate {
namespace {

using op::Typing;

void expect_boolean(const Expr& x, const std::string& param) {
  if (x.dtype() != DType::boolean) fail("'{}' is {}, expected bool", param, x.dtype());
}

/// The result of a node whose arguments are all single constants; undefined for any other.
Expr folded(const ElementwiseOp& op, const Expr& node) {
  const auto is_single_constant = [](const Expr& arg) {
    return arg->op.kind == Kind::constant && arg.shape().size() == 1;
  };
  if (!std::ranges::all_of(node->args, is_single_constant)) return {};
  std::vector<const std::byte*> args;
  for (const Expr& arg : node->args) args.push_back(constant_value(arg)->bytes());
  Tensor value(node.dtype(), node.shape());
  op.eval(node->args.back().dtype(), args.data(), value.writable_bytes());
  return {std::move(value)};
}

}  // namespace

Expr ElementwiseOp::call(const Exprs& args) const {
  if (typing != Typing::wide) return apply(args);
  const Type type = at_place(name(), [&] { return common_real_type(args); });
  return convert(apply(args), type);
}

void ElementwiseOp::prepare(Exprs& args, Attrs& /*attrs*/) const {
  switch (typing) {
    case Typing::real:
    case Typing::predicate: return convert_all(args, common_real_type(args));
    case Typing::wide: return convert_all(args, {DType::float64});
    case Typing::number:
    case Typing::comparison: return convert_all(args, common_number_type(args));
    case Typing::conversion: return;
    case Typing::logic:
      for (std::size_t i = 0; i < args.size(); ++i) expect_boolean(args[i], signature.params[i]);
      return;
    case Typing::choice:
      expect_boolean(args[0], signature.params[0]);
      return convert_all(std::span(args).subspan(1), common_type(std::span(args).subspan(1)));
  }
}

Type ElementwiseOp::infer(Types args, const Attrs& attrs) const {
  Type type{result_dtype(args.back().dtype)};
  for (const Type& arg : args) type.shape = broadcast(type.shape, arg.shape);
  const auto is_typed = [](const Type& arg) { return !arg.weak && arg.dtype != DType::boolean; };
  type.weak =
      type.dtype == DType::float64 &&
      (typing == Typing::conversion ? attrs.flag("weak") : std::none_of(args.begin(), args.end(), is_typed));
  return type;
}

Exprs ElementwiseOp::grad(const Backward& b) const {
  if (typing == Typing::conversion) return {convert(b.g(), b.arg(0).type())};
  const op::Slopes<Expr> each = slopes(b);
  Exprs gradients{each.first, each.second, each.third, each.fourth};
  gradients.resize(b.wanted.size());
  for (std::size_t i = 0; i < gradients.size() && gradients.size() > 1; ++i) {
    if (b.wanted[i] && gradients[i].defined()) gradients[i] = sum_like(gradients[i], b.arg(i));
  }
  return gradients;
}

Expr ElementwiseOp::simplify(const Expr& node) const {
  // Broadcasting the result instead of the arguments computes each value at its own shape.
  Expr simpler;
  if (std::ranges::equal(node->args, node->args, same_node, before_broadcast)) {
    simpler = folded(*this, node);
    if (!simpler.defined()) simpler = apply_identities(node);
  } else {
    Exprs narrow(node->args.size());
    std::ranges::transform(node->args, narrow.begin(), before_broadcast);
    simpler = with_args(node, std::move(narrow));
  }
  return simpler.shape() == node.shape() ? simpler : broadcast_like(simpler, shape_only(node.shape()));
}

}  // namespace variate
