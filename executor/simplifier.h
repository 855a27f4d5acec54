#pragma once
// Lets every op simplify its nodes, and shares equal nodes. Two draws are never equal: their ordinals differ.

#include <tsl/robin_map.h>

#include <map>

#include "variate/core/op.h"

namespace variate {

class Simplifier {
 public:
  /// A first plan spends a quarter of its time on fresh pages, so the table is kept small.
  Simplifier() { forms_.max_load_factor(0.9F); }

  /// The one simplest form of a node, given those of its arguments.
  Expr simplest(const Expr& original, Exprs&& args);
  /// The simplest form of what a rule made of `source`, whose arguments are in theirs.
  Expr settled(const Expr& node, const Expr& source);

 private:
  /// What a node would be with other arguments. It can be looked up without being built.
  struct Call {
    Call(const Expr& node) : Call(node, node->args) {}
    Call(const Expr& node, const Exprs& args) : node(*node.node()), args(args) {}

    const Node& node;
    const Exprs& args;
  };
  struct HashCall {
    std::size_t operator()(const Call& call) const;
  };
  struct SameCall {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    bool operator()(const Call& a, const Call& b) const;
  };
  struct ShapeOrder {
    bool operator()(const Shape& a, const Shape& b) const {
      return std::ranges::lexicographical_compare(a, b);
    }
  };

  /// The one node that stands for every argument of which only this shape is used.
  Expr stand_in(const Shape& shape);

  tsl::robin_map<Expr, Expr, HashCall, SameCall, std::allocator<std::pair<Expr, Expr>>, true> forms_;
  std::map<Shape, Expr, ShapeOrder> stand_ins_;
};

}  // namespace variate
