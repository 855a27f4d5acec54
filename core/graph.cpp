#include "variate/core/graph.h"

#include "variate/core/fail.h"
#include "variate/core/flat_map.h"
#include "variate/core/op.h"

namespace variate {

Exprs topological_order(const Exprs& roots, const std::function<bool(const Expr&)>& stop) {
  struct Visit {
    const Expr* value;
    std::size_t next_arg;
  };
  Exprs order;
  FlatNodeSet seen;
  std::vector<Visit> path;
  const auto enter = [&](const Expr& value) {
    if (value.is_sole_handle() || seen.insert(value.operator->()).second)
      path.push_back({&value, stop && stop(value) ? Op::all : 0});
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
  /// A node, and where the replacements of its arguments start in `pending`.
  struct Visit {
    const Expr* node;
    std::ptrdiff_t first;
  };
  FlatNodeMap<Expr> replaced(given.begin(), given.end());
  std::vector<Visit> path;
  Exprs pending, args;  // a rule that changes nothing leaves `args` its memory
  const auto enter = [&](const Expr& node) {
    if (const auto known = replaced.find(node.operator->()); known != replaced.end()) {
      pending.push_back(known->second);
    } else {
      path.push_back({&node, std::ssize(pending)});
    }
  };
  const auto leave = [&](const Expr& node, std::ptrdiff_t first) {
    args.assign(std::move_iterator(pending.begin() + first), std::move_iterator(pending.end()));
    pending.resize(first);
    const bool may_recur = !node.is_sole_handle();
    const OriginScope origin(node->origin);
    pending.push_back(at_place(origin_of(*node.node()), [&] { return rule(node, std::move(args)); }));
    if (may_recur) replaced.emplace(node.node(), pending.back());
    path.pop_back();
  };
  for (const Expr& root : roots) {
    enter(root);
    while (!path.empty()) {
      const auto [node, first] = path.back();
      if (const std::size_t done = pending.size() - first; done < (*node)->args.size()) {
        enter((*node)->args[done]);
      } else {
        leave(*node, first);
      }
    }
  }
  return pending;
}

}  // namespace variate
