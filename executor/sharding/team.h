#pragma once

#include "variate/executor/communicator.h"
#include "variate/executor/feed.h"
#include "variate/executor/machine.h"

namespace variate::sharding {

/// An Executor's side of a Sharding: who has which rows, and machines that are planned for that.
class Team {
 public:
  /// Every rank calls this. It throws for a value that cannot be sharded.
  Team(Sharding sharding, CPUPlace place);

  Communicator& communicator() const { return *sharding_.communicator; }
  /// Every rank calls this, and gets the seed of rank 0.
  std::uint64_t first_seed(std::uint64_t own) const;

  /// Every rank calls this, to learn the rows that the others feed. If it returns true those have changed,
  /// and the machines that were made before must not serve these feeds.
  bool count_rows(const Feeds& feeds);
  std::unique_ptr<Machine> make_machine(const Subgraph& graph, std::span<const Shape> input_shapes) const;

 private:
  struct ShardedInput {
    Expr value;
    /// For each rank.
    std::vector<std::int64_t> counts{};
  };

  Sharding sharding_;
  CPUPlace place_;
  std::vector<ShardedInput> inputs_;
  Exprs draws_;
};

}  // namespace variate::sharding
