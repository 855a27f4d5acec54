#include "variate/core/sweep.h"

#include "variate/core/graph.h"
#include "variate/core/primitives.h"

namespace variate {
namespace {

std::vector<bool> wanted_args(const Expr& value, const NodeSet& active) {
  std::vector<bool> wanted(value->args.size());
  for (std::size_t i = 0; i < wanted.size(); ++i)
    wanted[i] = active.contains(value->args[i].node()) && value->op.differentiable(*value.node(), i);
  return wanted;
}

bool any_of(const std::vector<bool>& flags) {
  return std::find(flags.begin(), flags.end(), true) != flags.end();
}

void add_to(Expr& total, const Expr& term) {
  if (term.defined()) total = total.defined() ? add(total, term) : term;
}

/// One reverse sweep from some targets to some sources.
class Sweep {
 public:
  Sweep(const Exprs& targets, const Exprs& weights, const Exprs& sources)
      : sources_(sources), slopes_(sources.size()) {
    const Exprs order = topological_order(targets);
    active_ = active_nodes(order, sources);
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (active_.contains(targets[i].node())) receive(targets[i], 0, weights[i]);
    }
    for (auto value = order.rbegin(); value != order.rend(); ++value) propagate(*value);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (const auto found = incoming_.find(sources[i].node()); found != incoming_.end())
        add_to(slopes_[i], found->second[0]);
    }
  }

  const Exprs& slopes() const { return slopes_; }

 private:
  void receive(const Expr& value, std::size_t result, const Expr& g) {
    Exprs& totals = incoming_[value.node()];
    totals.resize(std::max<std::size_t>(1, value->results.size()));
    add_to(totals[result], g);
  }

  void propagate(const Expr& value) {
    const auto found = incoming_.find(value.node());
    const std::vector<bool> wanted = wanted_args(value, active_);
    if (found == incoming_.end() || !any_of(wanted)) return;
    const Backward backward{value, found->second, wanted};
    const OriginScope origin(value->origin);
    if (value->op.kind == Kind::result)
      return receive(value->args[0], value->attrs.integer("index"), backward.g());
    if (goes_forward(backward)) return;
    const Exprs outgoing = value->op.grad(backward);
    for (std::size_t i = 0; i < outgoing.size(); ++i) {
      if (wanted[i] && outgoing[i].defined()) receive(value->args[i], 0, outgoing[i]);
    }
  }

  bool goes_forward(const Backward& backward) {
    const auto* op = dynamic_cast<const ForwardModeOp*>(&backward.y->op);
    const Exprs shares = op != nullptr ? op->grad_of_sources(backward, sources_) : Exprs();
    for (std::size_t i = 0; i < shares.size(); ++i) add_to(slopes_[i], shares[i]);
    return !shares.empty();
  }

  const Exprs& sources_;
  Exprs slopes_;
  NodeSet active_;
  NodeMap<Exprs> incoming_;
};

}  // namespace

NodeSet active_nodes(const Exprs& order, const Exprs& sources) {
  NodeSet active;
  for (const Expr& source : sources) active.insert(source.node());
  for (const Expr& value : order) {
    const bool carries_gradient = is_float(value.dtype()) || !value->results.empty();
    if (carries_gradient && any_of(wanted_args(value, active))) active.insert(value.node());
  }
  return active;
}

Exprs pull_back(const Exprs& targets, const Exprs& weights, const Exprs& sources) {
  Exprs kept_targets, kept_weights;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (!targets[i].defined() || !weights[i].defined()) continue;
    kept_targets.push_back(targets[i]);
    kept_weights.push_back(weights[i]);
  }
  return Sweep(kept_targets, kept_weights, sources).slopes();
}

std::vector<Exprs> push_forward(const Exprs& values, const Exprs& sources,
                                const std::vector<Exprs>& directions) {
  Exprs weights;
  for (const Expr& value : values) weights.push_back(full_like(value, 0));
  const Exprs slopes = pull_back(values, weights, sources);
  std::vector<Exprs> moves;
  moves.reserve(directions.size());
  for (const Exprs& direction : directions) moves.push_back(pull_back(slopes, direction, weights));
  return moves;
}

}  // namespace variate
