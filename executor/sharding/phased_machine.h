#pragma once

#include "variate/executor/communicator.h"
#include "variate/executor/machine.h"

namespace variate::sharding {

/// What the machines of one run share: those of a program, and of the loops in it.
struct Crew {
  std::shared_ptr<Communicator> communicator;
  CPUPlace place;
  /// Once a rank's failure is known to all, no machine makes another exchange in that run.
  Status status = Status::ok;
  std::string fault{};
};

/// Runs a local graph as a sequence of ordinary machines, with the exchanges between them. Every rank must
/// run it at once. If one fails, all end with its status and its message.
std::unique_ptr<Machine> make_phased_machine(const Subgraph& graph, Crew crew);

}  // namespace variate::sharding
