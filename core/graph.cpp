#include "variate/core/graph.h"

#include "variate/core/fail.h"
#include "variate/core/flat_map.h"
#include "variate/core/op.h"
#include "variate/core/walk.h"

namespace variate {

Exprs topological_order(const Exprs& roots, const std::function<bool(const Expr&)>& stop) {
  Exprs order;
  FlatNodeSet seen;
  const auto enter = [&](const Expr& node) -> Below {
    if (!node.is_sole_handle() && !seen.insert(node.operator->()).second) return {};
    return std::span(node->args).first(stop && stop(node) ? 0 : node->args.size());
  };
  walk_graph(roots, enter, [&](const Expr& node) { order.push_back(node); });
  return order;
}

Expr with_args(const Expr& node, Exprs&& args) {
  if (same_nodes(args, node->args)) return node;
  const std::size_t operands = node->op.operand_count(*node.node());
  bool has_same_types = args.size() == node->args.size();
  for (std::size_t i = 0; has_same_types && i < args.size(); ++i) {
    const Type &now = args[i].type(), &was = node->args[i].type();
    has_same_types = args[i]->results.empty() && node->args[i]->results.empty() &&
                     (i < operands ? now == was : now.shape == was.shape);
  }
  // The op has accepted arguments of these types, so its rules need not run again.
  if (has_same_types)
    return Expr(
        std::make_shared<const Node>(node->op, std::move(args), node->attrs, node->type, node->results));
  return node->op.apply(std::move(args), node->attrs);
}

Exprs rewrite(const Exprs& roots, const RewriteRule& rule, const NodeMap<Expr>& given) {
  FlatNodeMap<Expr> replaced(given.begin(), given.end());
  Exprs pending, args;  // a rule that changes nothing leaves `args` its memory
  const auto enter = [&](const Expr& node) -> Below {
    const auto known = replaced.find(node.operator->());
    if (known == replaced.end()) return node->args;
    pending.push_back(known->second);
    return {};
  };
  const auto leave = [&](const Expr& node) {
    const auto first = pending.end() - std::ssize(node->args);
    args.assign(std::move_iterator(first), std::move_iterator(pending.end()));
    pending.erase(first, pending.end());
    const bool may_recur = !node.is_sole_handle();
    const OriginScope origin(node->origin);
    pending.push_back(at_place(origin_of(*node.node()), [&] { return rule(node, std::move(args)); }));
    if (may_recur) replaced.emplace(node.node(), pending.back());
  };
  walk_graph(roots, enter, leave);
  return pending;
}

}  // namespace variate
