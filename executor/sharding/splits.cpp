#include "variate/executor/sharding/splits.h"

#include "variate/core/fail.h"

namespace variate::sharding {
namespace {

/// Every axis that it cuts must hold a whole number of elements for each row.
bool is_even(const Node& node, const Cutting& cutting) {
  const auto divides = [&](const Shape& shape, int axis) {
    return axis == no_axis || shape[axis] % cutting.rows == 0;
  };
  return divides(node.type.shape, cutting.way.result) &&
         std::ranges::equal(node.args, cutting.way.args, divides, &Expr::shape);
}

[[noreturn]] void refuse(const Expr& value, const Expr& arg, const Split& split) {
  const std::string_view origin = origin_of(*value.node());
  fail("{}{}{} would mix the rows of different ranks: axis {} of its argument of shape {} is sharded", origin,
       origin.empty() ? "" : ": ", value->op.name(), split.axis, arg.shape());
}

}  // namespace

std::optional<Cutting> cutting_for(const Node& node, const Split& wanted) {
  for (Way& way : ways_to_cut(node)) {
    Cutting cutting{std::move(way), wanted.rows};
    if (cutting.way.result == wanted.axis && is_even(node, cutting)) return cutting;
  }
  return {};
}

Splits::Splits(const Graph& graph, const std::vector<Split>& inputs, const Exprs& draws) {
  // A single row may be broadcast or squeezed away, so every rank gets it.
  for (std::size_t i = 0; i < inputs.size(); ++i)
    verdicts_[graph.inputs[i].node()] = inputs[i].rows > 1 ? Verdict{inputs[i], true} : Verdict{};
  suggest_from(draws);
  for (const Expr& value : topological_order(graph.roots())) {
    if (value->op.kind != Kind::input) verdicts_[value.node()] = judge(value);
  }
}

// A draw's noise is often used on its own, where a density cancels the formula that moved it.
void Splits::suggest_from(const Exprs& draws) {
  for (const Expr& draw : draws) {
    if (draw.shape()[0] <= 1) continue;
    const bool is_size = draw->op.kind == Kind::input;
    (is_size ? verdicts_ : suggested_)[draw.node()] = {{0, draw.shape()[0]}, !is_size};
  }
  const Exprs order = topological_order(draws);
  for (auto value = order.rbegin(); value != order.rend(); ++value) {
    const auto suggested = suggested_.find(value->node());
    if (suggested == suggested_.end()) continue;
    const std::optional<Cutting> cutting = cutting_for(*value->node(), suggested->second.split);
    if (!cutting) {
      if (suggested->second.is_bound)
        fail("a result of {} cannot be sharded; name the draws or the values that it starts from",
             (*value)->op.name());
      suggested_.erase(suggested);
      continue;
    }
    for (std::size_t i = 0; i < (*value)->args.size(); ++i) {
      if (!cutting->arg(i).is_whole())
        suggested_.try_emplace((*value)->args[i].node(), Verdict{cutting->arg(i)});
    }
  }
}

Splits::Verdict Splits::judge(const Expr& value) {
  if (value->op.kind == Kind::loop) {
    settle_loop(value);
    return {};
  }
  if (value->op.kind == Kind::result) {
    const Loop& loop = this->loop(value->args[0]);
    const LoopPart& giver = loop.parts.back();
    const auto index = static_cast<std::size_t>(value->attrs.integer("index"));
    const Split split = index < giver.graph.outputs.size() ? loop.args[giver.first + index] : Split{};
    return {split, !split.is_whole()};
  }
  Verdict verdict = follow_arguments(value);
  const auto suggested = suggested_.find(value.node());
  if (suggested == suggested_.end() || verdict.is_bound || verdict.across) return verdict;
  return suggested->second;
}

Splits::Verdict Splits::follow_arguments(const Expr& value) const {
  const Node& node = *value.node();
  std::vector<std::size_t> bound, leads;
  for (std::size_t i = 0; i < node.args.size(); ++i) {
    const Verdict& arg = (*this)[node.args[i]];
    if (!arg.split.is_whole()) (arg.is_bound && i < node.op.operand_count(node) ? bound : leads).push_back(i);
  }
  if (!bound.empty()) leads = {bound[0]};
  const auto split_of = [&](std::size_t i) { return (*this)[node.args[i]].split; };
  for (const std::size_t lead : leads) {
    for (Way& way : ways_to_cut(node)) {
      Cutting cutting{std::move(way), split_of(lead).rows};
      const auto agrees = [&](std::size_t i) { return cutting.arg(i) == split_of(i); };
      if (!agrees(lead) || !std::ranges::all_of(bound, agrees) || !is_even(node, cutting)) continue;
      if (cutting.result().is_whole()) return {.across = std::move(cutting)};
      return {cutting.result(), !bound.empty()};
    }
  }
  if (!bound.empty()) refuse(value, node.args[bound.back()], split_of(bound.back()));
  return {};
}

// A carried value is split from the start if any pass would split it.
void Splits::settle_loop(const Expr& value) {
  Loop& loop = loops_[value.node()];
  std::vector<Shape> shapes;
  for (const Expr& arg : value->args) {
    loop.args.push_back((*this)[arg].split);
    shapes.push_back(arg.shape());
  }
  const auto add_part = [&](const std::string& attr, std::size_t first) {
    SizeRules unused;
    loop.parts.push_back({attr, specialize(value->attrs.subgraph(attr), shapes, unused), first});
  };
  const bool is_reverse = value->attrs.has("backward");
  add_part("body", is_reverse ? 1 + value->results.size() : 0);
  if (is_reverse) add_part("backward", 1);

  for (bool grew = true; std::exchange(grew, false);) {
    for (const LoopPart& part : loop.parts) {
      const Splits inside(part.graph, loop.args);
      for (std::size_t i = 0; i < part.graph.outputs.size(); ++i) {
        const Split next = inside.bound_split(part.graph.outputs[i]);
        Split& carried = loop.args[part.first + i];
        if (next.is_whole() || next == carried) continue;
        if (!carried.is_whole()) refuse(value, part.graph.outputs[i], next);
        carried = next;
        grew = true;
      }
    }
  }
}

}  // namespace variate::sharding
