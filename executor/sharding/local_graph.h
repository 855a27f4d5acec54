#pragma once

#include <map>

#include "variate/core/subgraph.h"
#include "variate/executor/communicator.h"
#include "variate/executor/sharding/splits.h"

namespace variate::sharding {

/// Which rows are this rank's.
struct Deal {
  Share share;
  /// By the number of rows of all ranks together. Where no feed has that many, they are dealt evenly.
  std::map<std::int64_t, RowRange> fed{};

  RowRange of(std::int64_t rows) const {
    const auto found = fed.find(rows);
    return found != fed.end() ? found->second : share.of(rows);
  }
};

/// One rank's part of a graph: a function from its rows of the split inputs to the whole outputs, with
/// exchanges where it needs the others. Every rank's has the same exchanges in the same order.
Subgraph local_graph(const Graph& graph, const std::vector<Split>& inputs, const Exprs& draws,
                     const Deal& deal);

}  // namespace variate::sharding
