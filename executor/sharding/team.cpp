#include "variate/executor/sharding/team.h"

#include <fmt/ranges.h>

#include <numeric>
#include <sstream>

#include "variate/core/fail.h"
#include "variate/executor/sharding/local_graph.h"
#include "variate/executor/sharding/phased_machine.h"
#include "variate/ops/fed_sizes.h"
#include "variate/ops/patterns.h"

namespace variate::sharding {
namespace {

const std::string& name_of(const Expr& input) { return input->attrs.text("name"); }

bool is_data_size(const Expr& value) {
  return is_size(value) && value->args[0]->op.kind == Kind::input && is_size_input(value->args[0]);
}

/// The best that all ranks have. Each computes for itself what is not sharded, and one that rounded otherwise
/// would drift from the others, or leave a loop before them.
std::string common_instruction_set(Communicator& communicator, const std::string& wanted) {
  const std::vector<std::string> own = wanted.empty() ? instruction_sets() : std::vector{wanted};
  std::istringstream offered(communicator.broadcast(0, fmt::to_string(fmt::join(own, " "))));
  for (std::string name; offered >> name;) {
    std::int64_t takers = std::ranges::count(own, name);
    communicator.all_reduce({&takers, 1});
    if (takers == communicator.size()) return name;
  }
  fail("the ranks have no instruction set in common, so they would round differently");
}

}  // namespace

Team::Team(Sharding sharding, CPUPlace place) : sharding_(std::move(sharding)), place_(std::move(place)) {
  if (!sharding_.communicator) fail("a Sharding needs a communicator");
  place_.instruction_set = common_instruction_set(communicator(), place_.instruction_set);
  for (const Expr& named : sharding_.values) {
    const Expr& value = is_data_size(named) ? named->args[0] : named;
    if (value->op.kind != Kind::input || is_size_input(value)) {
      if (value.rank() == 0) fail("a scalar has no axis to shard");
      draws_.push_back(value);
    } else if (value.rank() == 0 || value.shape()[0] != dynamic) {
      fail("input '{}' has shape {}, but one that is sharded must start with -1", name_of(value),
           value.shape());
    } else if (std::ranges::none_of(inputs_,
                                    [&](const auto& input) { return same_node(input.value, value); })) {
      inputs_.push_back({value});
    }
  }
}

std::uint64_t Team::first_seed(std::uint64_t own) const {
  auto seed = static_cast<std::int64_t>(communicator().rank() == 0 ? own : 0);
  communicator().all_reduce({&seed, 1});
  return seed;
}

bool Team::count_rows(const Feeds& feeds) {
  // A line of the table for each sharded input, and a last for a digest of the dimensions that all must
  // share.
  const std::size_t ranks = communicator().size(), rank = communicator().rank();
  std::vector<std::int64_t> table((inputs_.size() + 1) * ranks);
  const auto line = [&](std::size_t i) { return std::span(table).subspan(i * ranks, ranks); };
  std::vector<std::size_t> fed;
  std::string shared;
  for (const Feed& feed : feeds) {
    Shape shape = feed.value.shape();
    const auto is_fed = [&](const ShardedInput& input) { return name_of(input.value) == feed.name; };
    if (const auto input = std::ranges::find_if(inputs_, is_fed); input != inputs_.end() && !shape.empty())
      line(fed.emplace_back(input - inputs_.begin()))[rank] = std::exchange(shape[0], dynamic);
    shared += fmt::format("{}'{}' {}", shared.empty() ? "" : ", ", feed.name, shape);
  }
  const std::span digests = line(inputs_.size());
  digests[rank] = static_cast<std::int64_t>(std::hash<std::string>{}(shared));
  communicator().all_reduce(table);

  if (const auto last = std::ranges::adjacent_find(digests, std::not_equal_to()); last != digests.end()) {
    const auto other = static_cast<int>(last - digests.begin()) + 1;
    const std::string first = communicator().broadcast(0, shared);
    fail("rank 0 feeds {}, but rank {} feeds {}", first, other, communicator().broadcast(other, shared));
  }
  bool has_changed = false;
  for (const std::size_t i : fed) {
    has_changed |= !std::ranges::equal(inputs_[i].counts, line(i));
    inputs_[i].counts.assign(line(i).begin(), line(i).end());
  }
  return has_changed;
}

std::unique_ptr<Machine> Team::make_machine(const Subgraph& graph,
                                            std::span<const Shape> input_shapes) const {
  Deal deal{{communicator().rank(), communicator().size()}};
  std::map<std::int64_t, const ShardedInput*> by_rows;
  std::vector<Shape> shapes(input_shapes.begin(), input_shapes.end());
  std::vector<Split> splits(shapes.size());
  for (const ShardedInput& input : inputs_) {
    const auto param = std::ranges::find(graph.params, input.value.node(), &Expr::node);
    if (param == graph.params.end()) continue;
    const std::vector<std::int64_t>& counts = input.counts;
    const std::int64_t rows = std::reduce(counts.begin(), counts.end());
    if (const ShardedInput& other = *by_rows.try_emplace(rows, &input).first->second;
        other.counts != counts) {
      fail("the ranks feed {} rows of '{}', but {} of '{}'", fmt::join(other.counts, " + "),
           name_of(other.value), fmt::join(counts, " + "), name_of(input.value));
    }
    deal.fed[rows] = {std::reduce(counts.begin(), counts.begin() + deal.share.rank), counts[deal.share.rank]};
    shapes[param - graph.params.begin()][0] = rows;
    if (rows > 0) splits[param - graph.params.begin()] = {0, rows};
  }

  // The draws go through specialization as extra results, to be found again.
  Subgraph with_draws = graph;
  const Exprs used = topological_order(graph.results);
  std::ranges::copy_if(draws_, std::back_inserter(with_draws.results), [&](const Expr& draw) {
    return std::ranges::count(used, draw.node(), &Expr::node) > 0;
  });
  SizeRules unused;
  Graph whole = specialize(with_draws, shapes, unused);
  const Exprs draws(whole.outputs.begin() + std::ssize(graph.results), whole.outputs.end());
  whole.outputs.resize(graph.results.size());
  return make_phased_machine(local_graph(whole, splits, draws, deal), {sharding_.communicator, place_});
}

}  // namespace variate::sharding
