#include <utility>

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

/// A replay keeps its plan and its workspace, and stores every draw but the last, which a plan of the graph's
/// own would stream. That pays only for a small job.
bool is_small_job(const Exprs& nodes) {
  constexpr std::size_t max_nodes = 1000;
  constexpr std::int64_t max_elements = 1 << 22, max_stored_draws = 1 << 18;
  std::int64_t stored_draws = 0, last_draw = 0;
  for (const Expr& node : nodes) {
    const std::int64_t size = node.shape().size();
    if (size > max_elements) return false;
    if (node->op.kind == Kind::draw) stored_draws += std::exchange(last_draw, size);
  }
  return nodes.size() <= max_nodes && stored_draws <= max_stored_draws;
}

const Expr* if_constant(const Expr& x) { return x->op.kind == Kind::constant ? &x : nullptr; }

}  // namespace

Tensor Expr::eval() const {
  const Exprs nodes = topological_order({*this});
  for (const Expr& node : nodes) {
    if (node->op.kind == Kind::input)
      fail("eval: input '{}' needs a feed; use Executor::run", node->attrs.text("name"));
  }
  const bool needs_seed = has_unseeded_draw(nodes);
  if (!needs_seed && is_small_job(nodes) && std::ranges::none_of(nodes, is_set_by_a_run))
    return replay({*this}, if_constant)[0];
  // Taking a seed that no draw uses would change the draws that come later.
  return Executor({}, needs_seed ? fresh_seed() : 0).run(Program(), {}, {*this})[0];
}

}  // namespace variate
