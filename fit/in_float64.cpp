#include "variate/fit/in_float64.h"

#include "variate/core/subgraph.h"
#include "variate/ops/kinds.h"
#include "variate/ops/promotion.h"

namespace variate {
namespace {

Expr wider_node(const Expr& node, Exprs args);

bool is_cast_to_float32(const Expr& node) {
  return node.dtype() == DType::float32 && node->op.kind == Kind::elementwise &&
         static_cast<const ElementwiseOp&>(node->op).typing == op::Typing::conversion;
}

Attr wider_attr(const Attr& attr) {
  if (const auto* dtype = std::get_if<DType>(&attr); dtype != nullptr && is_float(*dtype))
    return DType::float64;
  if (const auto* tensor = std::get_if<Tensor>(&attr); tensor != nullptr && tensor->dtype() == DType::float32)
    return tensor->to(DType::float64);
  if (const auto* subgraph = std::get_if<std::shared_ptr<const Subgraph>>(&attr)) {
    const Exprs all = rewrite(joined((*subgraph)->params, (*subgraph)->results), wider_node);
    const auto first_result = all.begin() + std::ssize((*subgraph)->params);
    return std::make_shared<const Subgraph>(Subgraph{{all.begin(), first_result}, {first_result, all.end()}});
  }
  return attr;
}

Expr wider_node(const Expr& node, Exprs args) {
  if (is_cast_to_float32(node)) return cast(args[0], DType::float64);
  Attrs attrs;
  for (const auto& [name, attr] : node->attrs) attrs.set(name, wider_attr(attr));
  return attrs == node->attrs ? with_args(node, std::move(args)) : node->op.apply(std::move(args), attrs);
}

}  // namespace

Expr in_float64(const Expr& root, const NodeMap<Expr>& given) {
  const auto rule = [](const Expr& node, Exprs args) {
    if (node->op.kind != Kind::input) return wider_node(node, std::move(args));
    return is_float(node.dtype()) ? cast(node, DType::float64) : node;
  };
  return rewrite({root}, rule, given)[0];
}

}  // namespace variate
