#include "variate/core/graph.h"

#include <unordered_set>

#include "variate/core/fail.h"
#include "variate/core/op.h"

namespace variate {

Exprs topological_order(const Exprs& roots, const std::function<bool(const Expr&)>& stop) {
  struct Visit {
    const Expr* value;
    std::size_t next_arg;
  };
  Exprs order;
  std::unordered_set<const Node*> seen;
  std::vector<Visit> path;
  const auto enter = [&](const Expr& value) {
    if (seen.insert(value.operator->()).second) path.push_back({&value, stop && stop(value) ? Op::all : 0});
  };
  for (const Expr& root : roots) {
    enter(root);
    while (!path.empty()) {
      const Expr& value = *path.back().value;
      if (path.back().next_arg < value->args.size()) {
        enter(value->args[path.back().next_arg++]);
      } else {
        order.push_back(value);
        path.pop_back();
      }
    }
  }
  return order;
}

Expr with_args(const Expr& node, Exprs args) {
  if (same_nodes(args, node->args)) return node;
  return node->op.apply(std::move(args), node->attrs);
}

Exprs rewrite(const Exprs& roots, const RewriteRule& rule, NodeMap<Expr> given) {
  const auto replacements = [&](const Exprs& values) {
    Exprs replaced;
    replaced.reserve(values.size());
    for (const Expr& value : values) replaced.push_back(given.at(value.node()));
    return replaced;
  };
  const auto is_given = [&](const Expr& value) { return given.contains(value.node()); };
  for (const Expr& node : topological_order(roots, is_given)) {
    if (is_given(node)) continue;
    const OriginScope origin(node->origin);
    given[node.node()] =
        at_place(origin_of(*node.node()), [&] { return rule(node, replacements(node->args)); });
  }
  return replacements(roots);
}

}  // namespace variate
