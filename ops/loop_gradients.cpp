#include "variate/core/error.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/core/sweep.h"
#include "variate/ops/arithmetic.h"
#include "variate/ops/logic.h"
#include "variate/ops/loops.h"
#include "variate/ops/promotion.h"
#include "variate/ops/reductions.h"
#include "variate/ops/running_totals.h"
#include "variate/ops/shapes.h"

namespace variate {
namespace {

/// Each source adds a copy of the loop's work. Past this many, reverse mode is faster.
constexpr std::size_t max_forward_sources = 3;

/// Of some arguments of a loop, in ascending order.
using Positions = std::vector<std::size_t>;

template <class Condition>
Positions positions_where(std::size_t begin, std::size_t end, const Condition& holds) {
  Positions found;
  for (std::size_t i = begin; i < end; ++i) {
    if (holds(i)) found.push_back(i);
  }
  return found;
}

Exprs pick(const Exprs& values, const Positions& positions) {
  Exprs picked;
  for (const std::size_t i : positions) picked.push_back(values[i]);
  return picked;
}

Exprs replaced(Exprs values, const Positions& positions, const Exprs& replacements) {
  for (std::size_t i = 0; i < positions.size(); ++i) values[positions[i]] = replacements[i];
  return values;
}

Exprs part(const Exprs& values, std::size_t first, std::size_t count) {
  const auto some = std::span(values).subspan(first, count);
  return {some.begin(), some.end()};
}

/// With zeros like `likes` for the undefined values, and for any that are lacking at the end.
Exprs or_zeros(Exprs values, const Exprs& likes) {
  values.resize(likes.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values[i].defined()) values[i] = full_like(likes[i], 0);
  }
  return values;
}

bool owns_subgraph(const Expr& value) {
  return std::ranges::any_of(value->attrs, [](const Attrs::Entry& attr) {
    return std::holds_alternative<std::shared_ptr<const Subgraph>>(attr.second);
  });
}

/// The nodes that `roots` reach through the arguments that `follows`, in any number of passes of a
/// `while_loop` with this body.
template <class Follows>
NodeSet reached_from(Exprs roots, const Subgraph& body, const Follows& follows) {
  NodeMap<Expr> in_earlier_pass;
  for (std::size_t i = 0; i < body.results.size(); ++i)
    in_earlier_pass[body.params[i].node()] = body.results[i];
  NodeSet reached;
  while (!roots.empty()) {
    const Expr value = std::move(roots.back());
    roots.pop_back();
    if (!reached.insert(value.node()).second) continue;
    if (const auto earlier = in_earlier_pass.find(value.node()); earlier != in_earlier_pass.end())
      roots.push_back(earlier->second);
    for (std::size_t i = 0; i < value->args.size(); ++i) {
      if (follows(value, i)) roots.push_back(value->args[i]);
    }
  }
  return reached;
}

/// The arguments of a `while_loop` that lie between what is differentiated by and a result with a gradient.
struct Flow {
  Flow(const Backward& b, const Subgraph& body) {
    const std::size_t count = body.results.size();
    const Exprs order = topological_order(body.results);
    std::vector<bool> varies = b.wanted;
    NodeSet active;
    for (bool grew = true; std::exchange(grew, false);) {
      const auto is_source = [&](std::size_t i) -> bool { return varies[i]; };
      active = active_nodes(order, pick(body.params, positions_where(0, varies.size(), is_source)));
      for (std::size_t i = 0; i < count; ++i) {
        if (!varies[i] && active.contains(body.results[i].node())) varies[i] = grew = true;
      }
    }
    const Positions ends = positions_where(0, count, [&](std::size_t i) { return b.incoming[i].defined(); });
    const NodeSet useful = reached_from(pick(body.params, ends), body, [&](const Expr& value, std::size_t i) {
      return active.contains(value.node()) && value->op.differentiable(*value.node(), i);
    });
    const auto flows = [&](std::size_t i) { return varies[i] && useful.contains(body.params[i].node()); };
    carried = positions_where(0, count, flows);
    all = positions_where(0, varies.size(), flows);
  }

  Positions carried;
  /// Those, and then the captured ones.
  Positions all;
};

/// The nodes of a body whose values are needed to compute `results`, or any derivative of them.
NodeSet needed_for(const Exprs& results, const Subgraph& body) {
  Exprs roots = results;
  std::ranges::copy_if(topological_order(results), std::back_inserter(roots),
                       [](const Expr& value) { return value->op.kind == Kind::check; });
  return reached_from(roots, body, [](const Expr& value, std::size_t i) {
    const Node& node = *value.node();
    return i < node.op.operand_count(node) || node.op.differentiable(node, i) || owns_subgraph(value);
  });
}

/// Whether forward mode is sure to be cheap, and spares the loop from keeping its states.
bool suits_forward_mode(const Backward& b, const Exprs& sources) {
  const auto is_scalar = [](const Expr& source) { return source.shape().size() == 1; };
  if (sources.size() > max_forward_sources || !std::ranges::all_of(sources, is_scalar)) return false;
  const Subgraph& body = b.y->attrs.subgraph("body");
  const Exprs inside = topological_order(body.results);
  const auto is_branch = [&] {
    const Tensor* goes_on = constant_value(body.results[0]);
    return goes_on != nullptr && !goes_on->item<bool>();
  };
  if (is_branch() || std::ranges::any_of(inside, owns_subgraph)) return false;
  const Exprs before = topological_order(b.y->args);
  const NodeSet active = active_nodes(before, sources);
  return std::ranges::none_of(
      before, [&](const Expr& value) { return active.contains(value.node()) && owns_subgraph(value); });
}

/// Runs the loop again, with how the flow's values move in each direction. Gives the last of those moves
/// for the carried values, one direction after the other.
Exprs last_moves(const Expr& loop, const Flow& flow, const std::vector<Exprs>& directions) {
  const Subgraph& body = loop->attrs.subgraph("body");
  const std::size_t count = body.results.size(), captured = body.params.size() - count;
  Exprs params = part(body.params, 0, count), args = part(loop->args, 0, count), next = body.results;
  Exprs fixed_params = part(body.params, count, captured), fixed_args = part(loop->args, count, captured);
  std::vector<Exprs> inner;
  for (const Exprs& direction : directions) {
    Exprs& moves = inner.emplace_back(flow.all.size());
    const Exprs first = or_zeros(direction, pick(loop->args, flow.carried));
    for (std::size_t i = 0; i < moves.size(); ++i) {
      const bool is_carried = i < first.size();
      if (!is_carried && !direction[i].defined()) continue;
      moves[i] = placeholder(body.params[flow.all[i]].type());
      (is_carried ? params : fixed_params).push_back(moves[i]);
      (is_carried ? args : fixed_args).push_back(is_carried ? first[i] : direction[i]);
    }
  }
  const Exprs results = pick(body.results, flow.carried);
  for (const Exprs& moves : push_forward(results, pick(body.params, flow.all), inner))
    next = joined(std::move(next), or_zeros(moves, results));
  const Exprs last = run_while({joined(params, fixed_params), next}, joined(args, fixed_args));
  return part(last, count - 1, next.size() - count);
}

Exprs forward_mode_gradients(const Backward& b, const Exprs& sources) {
  const Flow flow(b, b.y->attrs.subgraph("body"));
  std::vector<Exprs> units(sources.size(), Exprs(sources.size()));
  for (std::size_t i = 0; i < sources.size(); ++i) units[i][i] = full_like(sources[i], 1);
  const std::vector<Exprs> all_moves = push_forward(pick(b.y->args, flow.all), sources, units);
  const Positions felt = positions_where(
      0, sources.size(), [&](std::size_t i) { return std::ranges::any_of(all_moves[i], &Expr::defined); });
  std::vector<Exprs> directions;
  for (const std::size_t i : felt) directions.push_back(all_moves[i]);

  const Exprs moves = last_moves(b.y, flow, directions);
  Exprs slopes(sources.size());
  auto move = moves.begin();
  for (const std::size_t i : felt) {
    for (const Expr& g : pick(b.incoming, flow.carried)) {
      const Expr& moved = *move++;
      if (!g.defined()) continue;
      const Expr term = reshape_like(convert(sum(strong_multiply(g, moved)), sources[i].type()), sources[i]);
      slopes[i] = slopes[i].defined() ? slopes[i] + term : term;
    }
  }
  return slopes;
}

}  // namespace

// The reverse loop carries the gradient of each carried value, and a total for each captured one.
Exprs while_loop_grad(const Backward& b) {
  // The loop itself is run for its number of passes, and makes the checks.
  const Subgraph body = b.y->attrs.subgraph("body").without_checks();
  const Flow flow(b, body);
  if (flow.all.empty()) return {};
  const Exprs sources = pick(body.params, flow.all), carried = placeholders(types_of(sources));
  Exprs earlier = or_zeros(pull_back(pick(body.results, flow.carried), carried, sources), sources);
  for (std::size_t i = flow.carried.size(); i < earlier.size(); ++i) earlier[i] = carried[i] + earlier[i];

  // A value that lends only its shape, such as a running total, is left as it starts and need not be kept.
  const NodeSet needed = needed_for(earlier, body);
  const auto is_state = [&](std::size_t i) {
    return i < body.results.size() && needed.contains(body.params[i].node());
  };
  const Positions state = positions_where(0, body.params.size(), is_state);
  const Positions rest = positions_where(0, body.params.size(), std::not_fn(is_state));
  const auto arranged = [&](const Expr& passes, const Exprs& slopes, const Exprs& values) {
    return joined(joined(joined({passes}, slopes), pick(values, state)), pick(values, rest));
  };
  const Expr passes = result(b.y, body.results.size());
  const Exprs params = arranged(placeholder(passes.type()), carried, body.params);
  const Exprs last = or_zeros(pick(b.incoming, flow.carried), pick(b.y->args, flow.all));
  const Exprs first = run_in_reverse({params, pick(body.results, state)}, {params, earlier},
                                     arranged(passes, last, b.y->args));
  return replaced(Exprs(b.y->args.size()), flow.all, first);
}

Exprs while_loop_grad_of_sources(const Backward& b, const Exprs& sources) {
  if (!suits_forward_mode(b, sources)) return {};
  try {
    return forward_mode_gradients(b, sources);
  } catch (const Error&) {
    return {};  // an application's op may have a gradient that cannot itself be differentiated
  }
}

// Each pass multiplies the carried values by a matrix. So their product with the incoming gradient is also
// that of the arguments with what a forward loop makes of that gradient, by the transposes.
Exprs reverse_loop_grad(const Backward& b) {
  const Subgraph &body = b.y->attrs.subgraph("body"), &backward = b.y->attrs.subgraph("backward");
  const std::size_t count = backward.results.size(), states = body.results.size();
  // On placeholders, no argument is computed from another.
  const Exprs args = placeholders(types_of(b.y->args)), weights = part(args, 1, count);
  const Exprs incoming = placeholders(types_of(weights));
  // The gradient of a running total is the same on every pass.
  const std::vector<bool> is_total = are_running_totals(*b.y.node());
  const Positions moving = positions_where(0, count, [&](std::size_t i) { return !is_total[i]; });

  // It carries the flag, the passes done, the state and the gradients that move.
  const auto pass = [&](const Exprs& carried) {
    const Exprs slopes = replaced(incoming, moving, part(carried, 2 + states, moving.size()));
    Exprs given = joined(joined({args[0]}, or_zeros({}, weights)), part(carried, 2, states));
    given.insert(given.end(), args.begin() + std::ssize(given), args.end());
    const Exprs zeros = pick(part(given, 1, count), moving);
    const Exprs later = or_zeros(pull_back(backward(given), slopes, zeros), zeros);
    const Expr done = carried[1] + 1;
    return joined(joined({done < args[0], done}, body(given)), later);
  };
  const Exprs start = joined(joined({args[0] > 0, cast(0, DType::int64)}, part(args, 1 + count, states)),
                             pick(incoming, moving));
  const Traced traced = trace(types_of(start), pass);
  const Exprs ends = run_while(*traced.subgraph, joined(start, traced.captures));
  const Exprs last = replaced(incoming, moving, part(ends, 1 + states, moving.size()));

  const Positions others =
      positions_where(1 + count, args.size(), [&](std::size_t i) { return b.wanted[i]; });
  const Exprs sources = pick(args, others);
  const Subgraph rule{joined(args, incoming),
                      joined(last, or_zeros(pull_back(last, weights, sources), sources))};
  const Exprs found = rule(joined(b.y->args, or_zeros(b.incoming, part(b.y->args, 1, count))));
  const Exprs slopes = joined(joined({Expr()}, part(found, 0, count)), Exprs(args.size() - 1 - count));
  return replaced(slopes, others, part(found, count, others.size()));
}

}  // namespace variate
