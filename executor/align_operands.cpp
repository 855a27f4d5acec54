#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/executor/plan.h"
#include "variate/executor/row_split.h"
#include "variate/ops/broadcasting.h"

namespace variate {
namespace {

/// An output that is a checked input becomes a copy of it, which can share the loop that checks it.
Graph with_checked_copies(Graph graph) {
  for (Expr& output : graph.outputs) {
    const auto checks_output = [&](const Expr& check) {
      return check->op.kind == Kind::check && same_node(check->args[1], output);
    };
    if (output->op.kind == Kind::input && output.shape().size() > max_row_elements &&
        std::ranges::any_of(graph.checks, checks_output))
      output = broadcast_like(output, shape_only(output.shape()));
  }
  return graph;
}

}  // namespace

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
  return graph.with_roots(rewrite(with_checked_copies(graph).roots(), [&](const Expr& node, Exprs&& args) {
    const Shape shape = visited_shape(*node.node());
    for (std::size_t i = 0; i < node->op.operand_count(*node.node()); ++i) {
      const Shape& own = args[i].shape();
      if (own != shape && is_streamed(*node.node(), i) && own.squeezed() != shape.squeezed())
        args[i] = widened(args[i], shape);
    }
    Expr aligned = with_args(node, std::move(args));
    return own_form == nullptr ? aligned : own_form(aligned);
  }));
}

}  // namespace variate
