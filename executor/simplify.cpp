#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/executor/passes.h"

namespace variate {
namespace {

struct HashNode {
  std::size_t operator()(const Expr& node) const {
    std::size_t hash = node->attrs.hash() ^ std::hash<const Op*>{}(&node->op);
    for (const Expr& arg : node->args) hash = hash * 1000003 + arg->serial;
    return hash;
  }
};

struct SameNode {
  bool operator()(const Expr& a, const Expr& b) const {
    return &a->op == &b->op && same_nodes(a->args, b->args) && a->attrs == b->attrs;
  }
};

class Simplifier {
 public:
  /// The one simplest form of a node. It recurses only into the few nodes that an op's rule has just built.
  Expr simplest(const Expr& node) {
    if (node->op.kind == Kind::input) return node;
    if (const auto known = by_serial_.find(node->serial); known != by_serial_.end()) return known->second;
    Exprs args;
    args.reserve(node->args.size());
    for (const Expr& arg : node->args) {
      const bool is_computed =
          args.size() < node->op.operand_count(*node.node()) || arg->op.kind == Kind::shape;
      args.push_back(simplest(is_computed ? arg : shape_only(arg.shape())));
    }
    const Expr form = with_simplest_args(typed(with_args(node, std::move(args))));
    by_serial_[form->serial] = form;
    return by_serial_[node->serial] = form;
  }

 private:
  /// Literals have met their tensors by now, and become plain constants.
  static Expr typed(const Expr& node) {
    const Tensor* value = constant_value(node);
    return value != nullptr && node.type().weak ? Expr(value->to(node.dtype())) : node;
  }

  Expr with_simplest_args(const Expr& node) {
    if (const auto known = by_content_.find(node); known != by_content_.end()) return known->second;
    const Expr simpler = node->op.simplify(node);
    const Expr form = same_node(simpler, node) ? node : simplest(simpler);
    return by_content_[node] = form;
  }

  std::unordered_map<std::uint64_t, Expr> by_serial_;
  std::unordered_map<Expr, Expr, HashNode, SameNode> by_content_;
};

}  // namespace

Graph simplify(const Graph& graph) {
  Simplifier simplifier;
  return graph.with_roots(rewrite(
      graph.roots(), [&](const Expr& node, const Exprs& /*args*/) { return simplifier.simplest(node); }));
}

}  // namespace variate
