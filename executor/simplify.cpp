#include <map>

#include "variate/core/flat_map.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/executor/passes.h"

namespace variate {
namespace {

/// What a node would be with other arguments. It can be looked up without being built.
struct Call {
  Call(const Expr& node) : Call(node, node->args) {}
  Call(const Expr& node, const Exprs& args) : node(*node.node()), args(args) {}

  const Node& node;
  const Exprs& args;
};

struct HashCall {
  std::size_t operator()(const Call& call) const {
    std::size_t hash = call.node.attrs.hash() ^ std::hash<const Op*>{}(&call.node.op);
    for (const Expr& arg : call.args) hash = hash * 1000003 + arg->serial;
    return mix_bits(hash);
  }
};

struct SameCall {
  using is_transparent = void;  // NOLINT(readability-identifier-naming)
  bool operator()(const Call& a, const Call& b) const {
    return &a.node.op == &b.node.op && same_nodes(a.args, b.args) && a.node.attrs == b.node.attrs;
  }
};

struct ShapeOrder {
  bool operator()(const Shape& a, const Shape& b) const { return std::ranges::lexicographical_compare(a, b); }
};

class Simplifier {
 public:
  /// The one simplest form of a node, given those of its arguments.
  Expr simplest(const Expr& original, Exprs&& args) {
    if (original->op.kind == Kind::input) return original;
    for (std::size_t i = original->op.operand_count(*original.node()); i < args.size(); ++i)
      args[i] = stand_in(args[i].shape());
    if (const auto known = forms_.find(Call(original, args)); known != forms_.end()) return known->second;
    const Expr node = with_args(original, std::move(args));
    const Expr simpler = is_literal(node) ? constant_value(node)->to(node.dtype()) : node->op.simplify(node);
    return forms_.emplace(node, same_node(simpler, node) ? node : settled(simpler, node)).first->second;
  }

 private:
  /// The simplest form of what a rule made of `source`. Only the few nodes that it has built need a look.
  Expr settled(const Expr& node, const Expr& source) {
    if (node->serial < source->serial) return node;
    Exprs args = node->args;
    for (std::size_t i = 0; i < node->op.operand_count(*node.node()); ++i) args[i] = settled(args[i], source);
    return simplest(node, std::move(args));
  }

  /// Literals have met their tensors by now, and become plain constants.
  static bool is_literal(const Expr& node) { return node.type().weak && node->op.kind == Kind::constant; }

  /// The one node that stands for every argument of which only this shape is used.
  Expr stand_in(const Shape& shape) {
    const auto known = stand_ins_.find(shape);
    return known != stand_ins_.end() ? known->second : stand_ins_[shape] = shape_only(shape);
  }

  tsl::robin_map<Expr, Expr, HashCall, SameCall, std::allocator<std::pair<Expr, Expr>>, true> forms_;
  std::map<Shape, Expr, ShapeOrder> stand_ins_;
};

}  // namespace

Graph simplify(const Graph& graph) {
  Simplifier simplifier;
  return graph.with_roots(rewrite(graph.roots(), [&](const Expr& node, Exprs&& args) {
    return simplifier.simplest(node, std::move(args));
  }));
}

}  // namespace variate
