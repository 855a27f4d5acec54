#pragma once
// Building the nodes of a program file, through the registries.

#include <memory>
#include <string>
#include <unordered_map>

#include "variate/core/subgraph.h"
#include "variate/distributions/argument.h"
#include "variate/io/node_call.h"

namespace variate::io {

struct NestedSubgraph {
  std::shared_ptr<const Subgraph> subgraph;
  /// 1 if it holds no other.
  int depth;
};
using Subgraphs = std::unordered_map<std::string, NestedSubgraph>;

/// The named values of one graph: the program's own, a subgraph's, or those of a block of `cond` or
/// `while_loop`, which also sees the names around it.
class NodeReader {
 public:
  explicit NodeReader(const Subgraphs& subgraphs) : subgraphs_(subgraphs) {}

  void define(const std::string& name, Argument value);
  /// Builds and defines each of a list of nodes.
  void read(const Json& nodes);
  /// The value of this name, which must be one tensor.
  Expr tensor(const std::string& name) const;
  /// The depth of the deepest subgraph that a node holds.
  int depth() const { return depth_; }

 private:
  void read_node(const Json& node, const Names& names);
  /// Whether the node is a `cond` or a `while_loop` with blocks, as a person writes them.
  static bool has_blocks(const Json& node);
  Exprs read_cond(const Json& args);
  Exprs read_while_loop(const Json& args);
  Exprs read_block(const Json& args, const char* key, const Names& params = {}, const Exprs& values = {});
  Argument build(const Json& node);
  std::optional<Expr> shared_gradient(const Json& node);
  bool takes_only_tensors(const Json& node) const;
  Attrs attrs_of(const NodeCall& call);
  Attr attr(const std::string& name, const Json& json);
  Argument argument(const Json& json) const;
  /// Null if nothing has this name.
  const Argument* find(const std::string& name) const;
  const Argument& named(const std::string& name) const;

  const Subgraphs& subgraphs_;
  const NodeReader* outer_ = nullptr;
  std::unordered_map<std::string, Argument> values_;
  /// The nodes being read, to tell a name that comes too late from one that is misspelt.
  const Json::List* nodes_ = nullptr;
  /// The gradients of the next nodes, last first, which were built along with an earlier one.
  Exprs gradients_ahead_;
  int depth_ = 0;
};

}  // namespace variate::io
