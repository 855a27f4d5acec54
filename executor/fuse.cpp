// Greedy list scheduling. Small values are computed as soon as they can be. Then the smallest large value
// opens a loop, and every value that can share its rows joins it, including those that it makes ready.

#include <map>
#include <queue>

#include "variate/executor/plan.h"
#include "variate/executor/row_split.h"

namespace variate {
namespace {

constexpr int unscheduled = -2, given = -1;
/// A few values with rows this long fit in the first-level cache.
constexpr std::int64_t cached_row_elements = 2048;

/// Among rows this much longer than its own, a value would spend most of its time on dispatch. Up to so many
/// elements, it does better to be stored.
constexpr std::int64_t lopsided = 256, max_stored_elements = 8 * max_row_elements;

/// One way for a value to be a member of a loop.
struct Cut {
  Shape dims;
  bool crosses_rows = false;
};

class Scheduler {
 public:
  Scheduler(const std::vector<Value>& values, const SizeRules& sizes)
      : values_(values), sizes_(sizes), states_(values.size()) {
    for (ValueId id = 0; id < std::ssize(values); ++id) {
      states_[id].waiting = values[id].operands.size();
      states_[id].extent = std::max(sizes.bound(visited_shape(node(id))), sizes.bound(node(id).type.shape));
      for (std::size_t i = 0; values[id].kind() == Kind::rows && i < values[id].operands.size(); ++i) {
        if (follows_rows(node(id), i))
          states_[id].extent = std::max(states_[id].extent, sizes.bound(node(id).args[i].shape()));
      }
    }
    // Each value's list comes out in the graph's order.
    for (auto id = static_cast<ValueId>(values.size()); id-- > 0;) {
      states_[id].reach = std::max(states_[id].reach, states_[id].extent);
      for (const ValueId operand : values[id].operands) {
        states_[operand].reach = std::max(states_[operand].reach, states_[id].reach);
        uses_.push_back({id, states_[operand].first_use});
        states_[operand].first_use = static_cast<int>(uses_.size()) - 1;
      }
    }
  }

  std::vector<Step> run() {
    for (ValueId id = 0; id < std::ssize(values_); ++id) {
      if (values_[id].operands.empty()) make_ready(id);
    }
    while (true) {
      if (small_is_ready()) {
        add_small_step();
      } else if (!ready_.empty()) {
        add_loop();
      } else if (!control_.empty()) {
        add_control_step();
      } else {
        return std::move(steps_);
      }
    }
  }

 private:
  struct State {
    int first_use = -1;
    std::size_t waiting = 0;
    /// The most elements that it reads or writes in step with its rows.
    std::int64_t extent = 0;
    /// The most of it and of all that is computed from it.
    std::int64_t reach = 0;
    int step = unscheduled;
    bool crosses_rows = false;
  };
  /// An entry in the list of one value's users.
  struct Use {
    ValueId user;
    int next;
  };
  using Turn = std::pair<std::int64_t, ValueId>;
  using Queue = std::priority_queue<ValueId, std::vector<ValueId>, std::greater<>>;

  const Node& node(ValueId id) const { return *values_[id].node.node(); }
  int current_step() const { return static_cast<int>(steps_.size()) - 1; }

  std::int64_t leading_dim(ValueId id) const {
    const Shape dims = splittable_dims(node(id));
    return dims.empty() ? 1 : dims[0];
  }

  void make_ready(ValueId id) {
    const Kind kind = values_[id].kind();
    if (kind == Kind::input || kind == Kind::constant) return finish(id, given);
    if (kind == Kind::result) return add_member(id, false);
    if (kind == Kind::loop) return control_.push(id);
    ready_.push(turn(id));
    unsorted_.push_back(id);
  }

  /// The ready values that could join a loop. Most small ones are scheduled before any loop asks.
  Queue& ready_with_leading_dim(std::int64_t dim) {
    for (const ValueId id : unsorted_) {
      if (states_[id].step == unscheduled) by_leading_dim_[leading_dim(id)].push(id);
    }
    unsorted_.clear();
    return by_leading_dim_[dim];
  }

  /// Small values come first, in the graph's order, and then large ones by size.
  Turn turn(ValueId id) const { return {std::max(states_[id].extent, small_elements), id}; }
  bool small_is_ready() const { return !ready_.empty() && ready_.top().first == small_elements; }

  void finish(ValueId id, int step) {
    states_[id].step = step;
    for (int use = states_[id].first_use; use >= 0; use = uses_[use].next) {
      if (--states_[uses_[use].user].waiting == 0) make_ready(uses_[use].user);
    }
  }

  void add_member(ValueId id, bool crosses_rows) {
    steps_.back().members.push_back({.value = id, .crosses_rows = crosses_rows});
    states_[id].crosses_rows = crosses_rows;
    finish(id, current_step());
    while (!ready_.empty() && states_[ready_.top().second].step != unscheduled) ready_.pop();
  }

  void add_small_step() {
    steps_.emplace_back();
    while (small_is_ready()) add_member(ready_.top().second, false);
  }

  void add_control_step() {
    const ValueId id = control_.top();
    control_.pop();
    steps_.emplace_back();
    add_member(id, false);
  }

  void add_loop() {
    const ValueId first = ready_.top().second;
    steps_.emplace_back();
    const std::vector<Cut> ways = cuts(first);
    const auto usable =
        std::ranges::find_if(ways, [&](const Cut& cut) { return fits(cut.dims, states_[first].extent); });
    const Cut& cut = usable == ways.end() ? ways.back() : *usable;
    steps_.back().rows = cut.dims;
    loop_extent_ = states_[first].extent;
    add_member(first, cut.crosses_rows);
    if (usable == ways.end()) return;

    const auto candidates = [&]() -> Queue& { return ready_with_leading_dim(cut.dims[0]); };
    Queue refused;
    while (!candidates().empty()) {
      const ValueId id = candidates().top();
      candidates().pop();
      if (states_[id].step == unscheduled && !join(id)) refused.push(id);
    }
    candidates() = std::move(refused);
  }

  bool fits(const Shape& rows, std::int64_t extent) const {
    return !rows.empty() && extent / max_row_elements <= sizes_.bound(rows);
  }

  /// Whether a read would swell the loop's rows past the first-level cache, just to spare storing a little.
  bool spreads_too_wide(ValueId id, const Shape& rows) const {
    const auto is_cached = [&](std::int64_t extent, const Shape& over) {
      return extent / sizes_.bound(over) <= cached_row_elements;
    };
    return values_[id].kind() == Kind::read && is_cached(loop_extent_, steps_.back().rows) &&
           !is_cached(states_[id].extent, rows) &&
           sizes_.bound(node(id).args[0].shape()) <= std::min(max_stored_elements, states_[id].extent / 8);
  }

  /// Whether the value would bring long rows to a loop of short ones, or short rows that no long ones wait
  /// for to a loop of long ones.
  bool is_out_of_scale(ValueId id) const {
    std::int64_t touched = states_[id].reach;
    for (const ValueId operand : values_[id].operands)
      touched = std::max(touched, sizes_.bound(node(operand).type.shape));
    const auto is_dwarfed = [](std::int64_t less, std::int64_t more) {
      return less <= max_stored_elements && less <= more / lopsided;
    };
    return is_dwarfed(loop_extent_, states_[id].extent) || is_dwarfed(touched, loop_extent_);
  }

  bool join(ValueId id) {
    if (is_out_of_scale(id)) return false;
    const std::int64_t extent = std::max(loop_extent_, states_[id].extent);
    for (const Cut& cut : cuts(id)) {
      const Shape rows = common_prefix(steps_.back().rows, cut.dims);
      if (!fits(rows, extent) || spreads_too_wide(id, rows)) continue;
      steps_.back().rows = rows;
      loop_extent_ = extent;
      add_member(id, cut.crosses_rows);
      return true;
    }
    return false;
  }

  /// The ways in which a value could join the current loop, best first.
  std::vector<Cut> cuts(ValueId id) const {
    const Node& op = node(id);
    const Shape dims = splittable_dims(op);
    bool has_local_source = false;
    for (std::size_t i = 0; i < values_[id].operands.size(); ++i) {
      const State& operand = states_[values_[id].operands[i]];
      if (operand.step != current_step()) continue;
      const bool is_source = op.op.kind == Kind::read && i == 0;
      if (operand.crosses_rows || !(is_source || follows_rows(op, i))) return {};
      has_local_source |= is_source;
    }
    if (has_local_source) return {{row_local_dims(op)}};
    if (op.op.kind != Kind::read && op.op.kind != Kind::accumulate) return {{dims, sums_rows(op)}};

    // Strided kernels do best on whole rows, and what repeats in every block need only be read once.
    const bool crosses = op.op.kind == Kind::accumulate;
    std::vector<Cut> ways;
    const auto prefer = [&](const Shape& rows) {
      if (sizes_.bound(dims.from(rows.rank())) <= cached_row_elements) ways.push_back({rows, crosses});
    };
    if (crosses) {
      ways.push_back({row_local_dims(op)});
    } else {
      prefer(repeated_dims(op));
    }
    if (!dims.empty()) prefer(dims.head(dims.rank() - 1));
    ways.push_back({dims, crosses});
    return ways;
  }

  const std::vector<Value>& values_;
  const SizeRules& sizes_;
  std::vector<State> states_;
  std::vector<Use> uses_;
  std::vector<Step> steps_;
  /// The values whose operands are all scheduled, and the same by their first splittable dimension. Entries
  /// that were scheduled since are dropped when they come to the top.
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> ready_;
  std::map<std::int64_t, Queue> by_leading_dim_;
  /// Those that are not yet in `by_leading_dim_`.
  std::vector<ValueId> unsorted_;
  Queue control_;
  std::int64_t loop_extent_ = 0;
};

}  // namespace

std::vector<Step> fuse(const std::vector<Value>& values, const SizeRules& sizes) {
  return Scheduler(values, sizes).run();
}

}  // namespace variate
