#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "variate/core/attrs.h"
#include "variate/core/tensor.h"

namespace variate {

class Op;
struct Node;

/// What is known of a value before it is computed.
struct Type {
  DType dtype = DType::float64;
  Shape shape{};
  /// Made of literals alone: held as float64 until it meets a tensor, whose dtype it then takes.
  bool weak = false;

  bool operator==(const Type&) const = default;
};

/// Whether two types may turn out to be the same.
inline bool may_match(const Type& a, const Type& b) {
  return a.dtype == b.dtype && may_match(a.shape, b.shape);
}

/// A symbolic tensor: a cheap handle to an immutable node.
class Expr {
 public:
  /// Stands for "no value".
  Expr() = default;
  /// A literal.
  template <class T>
  requires std::is_arithmetic_v<T> Expr(T number) : Expr(from_number(static_cast<Widest<T>>(number))) {}
  /// A typed constant that holds the tensor's present values.
  Expr(Tensor value);
  template <Element T>
  Expr(const std::vector<T>& values) : Expr(Tensor(values)) {}
  explicit Expr(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  bool defined() const { return node_ != nullptr; }
  /// Two handles stand for one value when their nodes are the same.
  const Node* node() const { return node_.get(); }
  const Node* operator->() const {
    if (!node_) fail_undefined();
    return node_.get();
  }

  /// Whether no other handle leads to its node, so that a walk can reach that only once.
  bool is_sole_handle() const { return node_.use_count() == 1; }

  const Type& type() const;
  DType dtype() const { return type().dtype; }
  const Shape& shape() const { return type().shape; }
  int rank() const { return shape().rank(); }

  /// Dynamic mode: computes an expression that needs no feed.
  Tensor eval() const;

 private:
  template <class T>
  using Widest = std::conditional_t<std::is_floating_point_v<T>, double,
                                    std::conditional_t<std::is_same_v<T, bool>, bool, std::int64_t>>;

  template <Element T>
  static Expr from_number(T number);
  [[noreturn]] static void fail_undefined();

  std::shared_ptr<const Node> node_;
};

using Exprs = std::vector<Expr>;

inline bool same_node(const Expr& a, const Expr& b) { return a.node() == b.node(); }
inline bool same_nodes(const Exprs& a, const Exprs& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), same_node);
}

/// One list after the other.
inline Exprs joined(Exprs first, const Exprs& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Numbers with no dtype of their own. Booleans stay booleans.
Expr literal(Tensor numbers);

/// One application of an op.
struct Node {
  Node(const Op& op, Exprs args, Attrs attrs, const Type& type, std::vector<Type> results = {});
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  const Op& op;
  Exprs args;
  /// Grows with every node built, so a node's arguments always come before it.
  std::uint64_t serial;
  /// Where the node came from, for messages; may be null.
  std::shared_ptr<const std::string> origin;
  Attrs attrs;
  /// For an op with several results, their types; `result(node, i)` picks one.
  std::vector<Type> results;
  Type type;
};

inline const Type& Expr::type() const { return (*this)->type; }

/// Labels the nodes that this thread builds while it lives.
class OriginScope {
 public:
  explicit OriginScope(std::shared_ptr<const std::string> origin);
  explicit OriginScope(const std::string& origin)
      : OriginScope(std::make_shared<const std::string>(origin)) {}
  OriginScope(const OriginScope&) = delete;
  OriginScope& operator=(const OriginScope&) = delete;
  ~OriginScope();

 private:
  std::shared_ptr<const std::string> outer_;
};

/// Whether the nodes that this thread builds now get an origin.
bool has_origin();

/// The node's origin, or nothing.
inline std::string_view origin_of(const Node& node) {
  return node.origin ? *node.origin : std::string_view();
}

}  // namespace variate
