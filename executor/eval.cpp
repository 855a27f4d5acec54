#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/subgraph.h"
#include "variate/executor/executor.h"
#include "variate/executor/replay.h"

namespace variate {
namespace {

bool has_unseeded_draw(const Exprs& nodes) {
  return std::ranges::any_of(nodes, [](const Expr& node) {
    if (node->op.kind == Kind::loop)
      return has_unseeded_draw(topological_order(node->attrs.subgraph("body").results));
    return node->op.kind == Kind::draw && !node->attrs.has("seed");
  });
}

const Expr* if_constant(const Expr& x) { return x->op.kind == Kind::constant ? &x : nullptr; }

}  // namespace

Tensor Expr::eval() const {
  // Larger graphs are seldom built twice, and their plans would fill the memory.
  constexpr std::size_t max_replayed_nodes = 1000;
  const Exprs nodes = topological_order({*this});
  for (const Expr& node : nodes) {
    if (node->op.kind == Kind::input)
      fail("eval: input '{}' needs a feed; use Executor::run", node->attrs.text("name"));
  }
  const bool needs_seed = has_unseeded_draw(nodes);
  if (!needs_seed && nodes.size() <= max_replayed_nodes && std::ranges::none_of(nodes, is_set_by_a_run))
    return replay({*this}, if_constant)[0];
  // Taking a seed that no draw uses would change the draws that come later.
  return Executor({}, needs_seed ? fresh_seed() : 0).run(Program(), {}, {*this})[0];
}

}  // namespace variate
