#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/executor/passes.h"
#include "variate/executor/row_split.h"
#include "variate/ops/broadcasting.h"

namespace variate {

Shape visited_shape(const Node& node) {
  if (node.op.kind == Kind::check) return broadcast(node.args[0].shape(), node.args[1].shape());
  return node.op.kind == Kind::accumulate || sums_rows(node) ? node.args[0].shape() : node.type.shape;
}

bool is_streamed(const Node& node, std::size_t operand) {
  switch (node.op.kind) {
    case Kind::elementwise:
    case Kind::draw: return node.args[operand].shape().size() != 1;
    case Kind::check:
    case Kind::accumulate: return true;
    case Kind::read: return operand > 0;
    default: return false;
  }
}

Graph align_operands(const Graph& graph, OwnForm own_form) {
  NodeMap<Exprs> broadcasts;
  const auto widened = [&](const Expr& operand, const Shape& shape) {
    Exprs& made = broadcasts[operand.node()];
    const auto found = std::ranges::find_if(made, [&](const Expr& wide) { return wide.shape() == shape; });
    return found != made.end() ? *found : made.emplace_back(broadcast_like(operand, shape_only(shape)));
  };
  return graph.with_roots(rewrite(graph.roots(), [&](const Expr& node, Exprs args) {
    const Shape shape = visited_shape(*node.node());
    for (std::size_t i = 0; i < node->op.operand_count(*node.node()); ++i) {
      if (is_streamed(*node.node(), i) && args[i].shape().squeezed() != shape.squeezed())
        args[i] = widened(args[i], shape);
    }
    Expr aligned = with_args(node, std::move(args));
    return own_form == nullptr ? aligned : own_form(aligned);
  }));
}

}  // namespace variate
