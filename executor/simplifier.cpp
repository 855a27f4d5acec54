#include "variate/executor/simplifier.h"

#include "variate/core/flat_map.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"

namespace variate {

std::size_t Simplifier::HashCall::operator()(const Call& call) const {
  std::size_t hash = call.node.attrs.hash() ^ std::hash<const Op*>{}(&call.node.op);
  for (const Expr& arg : call.args) hash = hash * 1000003 + arg->serial;
  return mix_bits(hash);
}

bool Simplifier::SameCall::operator()(const Call& a, const Call& b) const {
  return &a.node.op == &b.node.op && same_nodes(a.args, b.args) && a.node.attrs == b.node.attrs;
}

Expr Simplifier::simplest(const Expr& original, Exprs&& args) {
  for (std::size_t i = original->op.operand_count(*original.node()); i < args.size(); ++i)
    args[i] = stand_in(args[i].shape());
  if (const auto known = forms_.find(Call(original, args)); known != forms_.end()) return known->second;
  const Expr node = with_args(original, std::move(args));
  // Literals have met their tensors by now, and become plain constants.
  const bool is_literal = node.type().weak && node->op.kind == Kind::constant;
  const Expr simpler = is_literal ? constant_value(node)->to(node.dtype()) : node->op.simplify(node);
  return forms_.emplace(node, same_node(simpler, node) ? node : settled(simpler, node)).first->second;
}

// Only the few nodes that the rule has built need a look.
Expr Simplifier::settled(const Expr& node, const Expr& source) {
  if (node->serial < source->serial) return node;
  Exprs args = node->args;
  for (std::size_t i = 0; i < node->op.operand_count(*node.node()); ++i) args[i] = settled(args[i], source);
  return simplest(node, std::move(args));
}

Expr Simplifier::stand_in(const Shape& shape) {
  const auto known = stand_ins_.find(shape);
  return known != stand_ins_.end() ? known->second : stand_ins_[shape] = shape_only(shape);
}

}  // namespace variate
