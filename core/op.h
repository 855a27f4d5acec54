#pragma once

#include <limits>
#include <span>
#include <utility>

#include "variate/core/expr.h"
#include "variate/core/signature.h"

namespace variate {

using Types = std::span<const Type>;

/// How a back end computes an op. The kinds from `elementwise` to `rows` have base classes in ops/kinds.h.
enum class Kind {
  input,        ///< a feed, or a subgraph's parameter
  constant,     ///< the attr "value"
  shape,        ///< never computed: it stands for an argument of which only the shape is used
  lowered,      ///< `lower` replaces it before the back end sees it
  result,       ///< one result of a node that has several
  reshape,      ///< the elements of its first argument, under another shape
  elementwise,  ///< each element from the matching elements of its arguments
  draw,         ///< elementwise, and also a function of the element's position and a random key
  read,         ///< each element is copied from somewhere in its first argument
  accumulate,   ///< each element of its first argument is combined into somewhere in the result
  rows,         ///< any function of whole rows
  check,        ///< ends the run unless every element of its first argument is true
  loop,         ///< runs its subgraph "body" until the first result is false
};

/// What a gradient rule works from.
struct Backward {
  /// The node being differentiated.
  const Expr& y;
  /// The gradient that came to each of its results; undefined for a result that got none.
  const Exprs& incoming;
  /// Which arguments depend on what the gradient is taken with respect to.
  const std::vector<bool>& wanted;

  const Expr& g() const { return incoming[0]; }
  const Expr& arg(int index) const { return y->args[index]; }
};

/// A primitive operation. Each op is one struct that derives from this, and exists once: `instance<O>()`.
class Op {
 public:
  static constexpr std::size_t all = std::numeric_limits<std::size_t>::max();

  /// Only the first `operands` arguments are computed. Of the others, the op uses just the shape.
  Op(Signature signature, Kind kind, std::size_t operands = all)
      : signature(std::move(signature)), kind(kind), operands_(operands) {}
  Op(const Op&) = delete;
  Op& operator=(const Op&) = delete;
  virtual ~Op() = default;

  /// Checks the call and builds a node.
  Expr apply(Exprs args, Attrs attrs = {}) const;

  const std::string& name() const { return signature.name; }
  std::size_t operand_count(const Node& node) const { return std::min(operands_, node.args.size()); }

  /// Converts the arguments to the dtypes that the op computes in, and fills in attrs.
  virtual void prepare(Exprs& /*args*/, Attrs& /*attrs*/) const {}
  /// The shape and dtype rule. It runs as the graph is built, and again once dynamic sizes are known.
  virtual Type infer(Types args, const Attrs& attrs) const = 0;
  /// The same for an op with several results.
  virtual std::vector<Type> infer_results(Types /*args*/, const Attrs& /*attrs*/) const { return {}; }
  /// Whether the shape rule does arithmetic on sizes, where most only copy and compare them.
  virtual bool derives_sizes() const { return false; }

  /// Whether a gradient flows into this argument.
  virtual bool differentiable(const Node& node, std::size_t arg) const { return arg < operand_count(node); }
  /// Builds the gradient of each wanted argument, in its shape and dtype. An undefined entry means 0.
  virtual Exprs grad(const Backward& backward) const;

  /// For an op of kind `lowered`: the same value from other ops, now that every size is known.
  virtual Expr lower(const Expr& node) const { return node->args[0]; }
  /// A cheaper expression that differs by no more than rounding, or else `node`. Every size is known.
  virtual Expr simplify(const Expr& node) const { return node; }

  const Signature signature;
  const Kind kind;

 private:
  std::size_t operands_;
};

template <class O>
const O& instance() {
  static const O op;
  return op;
}

template <class O>
Expr build(Exprs args, Attrs attrs = {}) {
  return instance<O>().apply(std::move(args), std::move(attrs));
}

std::vector<Type> types_of(const Exprs& values);

}  // namespace variate
