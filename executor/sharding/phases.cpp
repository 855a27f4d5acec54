#include "variate/executor/sharding/phases.h"

#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/executor/sharding/exchanges.h"

namespace variate::sharding {

Phases::Phases(const Subgraph& graph) : params(graph.params), phases(1) {
  /// The first phase that can use each value.
  NodeMap<std::size_t> ready;
  std::vector<Exprs> stand_ins;
  std::size_t after_talking_loops = 0;

  const auto rule = [&](const Expr& original, Exprs args) {
    Expr value = with_args(original, std::move(args));
    std::size_t phase = 0;
    for (const Expr& arg : value->args) phase = std::max(phase, ready[arg.node()]);
    // Two loops that make exchanges must not run in different orders on different ranks.
    if (value->op.kind == Kind::loop && communicates(value)) {
      phase = std::max(phase, after_talking_loops);
      after_talking_loops = phase + 1;
    }
    const bool is_exchange = is_all_reduce(value) || is_all_gather(value);
    if (value->op.kind == Kind::check) {
      phases[phase].checks.push_back(value);
      value = true;
    } else if (is_exchange || value->op.kind == Kind::result) {
      phases.resize(std::max(phases.size(), phase + 2));
      stand_ins.resize(phases.size());
      phases[phase].results.push_back(is_exchange ? value->args[0] : value);
      phases[phase].handed_on.push_back(value);
      value = stand_ins[phase++].emplace_back(placeholder(value.type()));
    }
    ready[value.node()] = phase;
    return value;
  };
  const Exprs results = rewrite(graph.results, rule);
  phases.back().results = results;
  for (const Exprs& each : stand_ins) params = joined(std::move(params), each);
}

}  // namespace variate::sharding
