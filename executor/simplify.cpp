#include <map>

#include "variate/core/flat_map.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/executor/passes.h"

namespace variate {
namespace {

struct HashNode {
  std::size_t operator()(const Expr& node) const {
    std::size_t hash = node->attrs.hash() ^ std::hash<const Op*>{}(&node->op);
    for (const Expr& arg : node->args) hash = hash * 1000003 + arg->serial;
    return mix_bits(hash);
  }
};

struct SameNode {
  bool operator()(const Expr& a, const Expr& b) const {
    return &a->op == &b->op && same_nodes(a->args, b->args) && a->attrs == b->attrs;
  }
};

struct ShapeOrder {
  bool operator()(const Shape& a, const Shape& b) const { return std::ranges::lexicographical_compare(a, b); }
};

class Simplifier {
 public:
  /// The one simplest form of a node, given those of its arguments.
  Expr simplest(const Expr& original, Exprs args) {
    if (original->op.kind == Kind::input) return original;
    for (std::size_t i = original->op.operand_count(*original.node()); i < args.size(); ++i)
      args[i] = stand_in(args[i].shape());
    const Expr node = typed(with_args(original, std::move(args)));
    const std::size_t hash = HashNode{}(node);
    if (const auto known = forms_.find(node, hash); known != forms_.end()) return known->second;
    const Expr simpler = node->op.simplify(node);
    Expr form = same_node(simpler, node) ? node : simplest(simpler);
    final_.insert(form.node());
    forms_.emplace(node, form);
    return form;
  }

 private:
  /// It recurses only into the few nodes that an op's rule has just built.
  Expr simplest(const Expr& node) {
    if (final_.contains(node.node())) return node;
    Exprs args = node->args;
    for (std::size_t i = 0; i < node->op.operand_count(*node.node()); ++i) args[i] = simplest(args[i]);
    return simplest(node, std::move(args));
  }

  /// Literals have met their tensors by now, and become plain constants.
  static Expr typed(Expr node) {
    const Tensor* value = node.type().weak ? constant_value(node) : nullptr;
    return value != nullptr ? Expr(value->to(node.dtype())) : std::move(node);
  }

  /// The one node that stands for every argument of which only this shape is used.
  Expr stand_in(const Shape& shape) {
    const auto known = stand_ins_.find(shape);
    return known != stand_ins_.end() ? known->second : stand_ins_[shape] = shape_only(shape);
  }

  tsl::robin_map<Expr, Expr, HashNode, SameNode, std::allocator<std::pair<Expr, Expr>>, true> forms_;
  FlatNodeSet final_;
  std::map<Shape, Expr, ShapeOrder> stand_ins_;
};

}  // namespace

Graph simplify(const Graph& graph) {
  Simplifier simplifier;
  return graph.with_roots(rewrite(graph.roots(), [&](const Expr& node, Exprs args) {
    return simplifier.simplest(node, std::move(args));
  }));
}

}  // namespace variate
