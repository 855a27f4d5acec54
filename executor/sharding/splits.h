#pragma once
// Following the split axis through a graph whose sizes are those of all ranks together.

#include <optional>

#include "variate/core/graph.h"
#include "variate/executor/sharding/ways.h"
#include "variate/executor/specialize.h"

namespace variate::sharding {

/// How a value is spread over the ranks. One with no axis is whole on each.
struct Split {
  int axis = no_axis;
  /// How many rows are dealt out. The axis is a multiple of that, if a reshape has merged later ones into it.
  std::int64_t rows = 0;

  bool is_whole() const { return axis == no_axis; }
  bool operator==(const Split&) const = default;
};

/// A way to compute a node, and the rows that are dealt out for it.
struct Cutting {
  Way way;
  std::int64_t rows = 0;

  Split result() const { return along(way.result); }
  Split arg(std::size_t index) const { return along(way.args[index]); }

 private:
  Split along(int axis) const { return axis == no_axis ? Split{} : Split{axis, rows}; }
};

/// How a node can give its result in this split; nothing if it cannot.
std::optional<Cutting> cutting_for(const Node& node, const Split& wanted);

/// A loop's subgraph at the sizes of its arguments.
struct LoopPart {
  std::string attr;
  Graph graph;
  /// The argument that its first result replaces.
  std::size_t first = 0;
};

class Splits {
 public:
  /// `inputs` has an entry for each input. `draws`, and sizes that are fed, are split along their first axis.
  /// Throws for an op that would mix the rows of different ranks.
  Splits(const Graph& graph, const std::vector<Split>& inputs, const Exprs& draws = {});

  struct Verdict {
    Split split{};
    /// No rank may compute it whole: it comes from a sharded feed or a named draw. A value that is split but
    /// not bound only has the shape of one that is.
    bool is_bound = false;
    /// Set if the node reduces or checks along a split axis.
    std::optional<Cutting> across{};
  };
  const Verdict& operator[](const Expr& value) const { return verdicts_.at(value.node()); }
  /// Whole unless the value is bound.
  Split bound_split(const Expr& value) const {
    return (*this)[value].is_bound ? (*this)[value].split : Split{};
  }

  struct Loop {
    std::vector<Split> args;
    std::vector<LoopPart> parts;
  };
  const Loop& loop(const Expr& node) const { return loops_.at(node.node()); }

 private:
  void suggest_from(const Exprs& draws);
  Verdict judge(const Expr& value);
  Verdict follow_arguments(const Expr& value) const;
  void settle_loop(const Expr& value);

  NodeMap<Verdict> verdicts_;
  /// The named draws, and what they are computed from.
  NodeMap<Verdict> suggested_;
  NodeMap<Loop> loops_;
};

}  // namespace variate::sharding
