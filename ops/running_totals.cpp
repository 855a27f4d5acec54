#include "variate/ops/running_totals.h"

#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/ops/arithmetic_ops.h"
#include "variate/ops/define_elementwise.h"
#include "variate/ops/logic.h"
#include "variate/ops/patterns.h"
#include "variate/ops/shapes.h"

namespace variate {
namespace {

/// The gradients of gathers of which `value` is the sum, reshapes aside; none if it has any other term.
Exprs scatters_in(const Expr& value) {
  Exprs scatters;
  for (Exprs terms{value}; !terms.empty();) {
    const Expr term = std::move(terms.back());
    terms.pop_back();
    if (is_scatter(term)) {
      scatters.push_back(term);
    } else if (term->op.kind == Kind::reshape || is<op::Add>(term)) {
      std::copy_n(term->args.begin(), term->op.operand_count(*term.node()), std::back_inserter(terms));
    } else {
      return {};
    }
  }
  return scatters;
}

}  // namespace

std::vector<bool> are_running_totals(const Node& reverse_loop) {
  const Subgraph &body = reverse_loop.attrs.subgraph("body"),
                 &backward = reverse_loop.attrs.subgraph("backward");
  const Exprs roots = joined(body.results, backward.results);
  NodeMap<int> uses;
  for (const Expr& root : roots) ++uses[root.node()];
  for (const Expr& value : topological_order(roots)) {
    for (const Expr& arg : value->args) ++uses[arg.node()];
  }
  std::vector<bool> totals;
  for (const Expr& next : backward.results) {
    const Expr& total = backward.params[1 + totals.size()];
    totals.push_back(is<op::Add>(next) && same_node(next->args[0], total) && uses[total.node()] == 1 &&
                     uses[next.node()] == 1);
  }
  return totals;
}

DeferredScatters::DeferredScatters(const Node& reverse_loop) {
  const Subgraph& backward = reverse_loop.attrs.subgraph("backward");
  const std::vector<bool> is_total = are_running_totals(reverse_loop);
  const Expr filled = placeholder({DType::int64});
  each_pass.params = add_notes.params = backward.params;
  Exprs notes;
  const auto noted = [&](const Expr& note) {
    notes.push_back(note);
    const Expr rows =
        add_notes.params.emplace_back(placeholder({note.dtype(), Shape{dynamic} + note.shape()}));
    const Expr is_filled = reshape(iota(rows, 0) < filled, Shape{dynamic} + Shape::filled(note.rank(), 1));
    return where(is_filled, rows, 0);
  };
  for (std::size_t i = 0; i < is_total.size(); ++i) {
    const Exprs scatters = is_total[i] ? scatters_in(backward.results[i]->args[1]) : Exprs();
    (scatters.empty() ? of_each_pass : deferred).push_back(1 + i);
    Expr& next = scatters.empty() ? each_pass.results.emplace_back(backward.results[i])
                                  : add_notes.results.emplace_back(backward.params[1 + i]);
    for (const Expr& scatter : scatters) {
      const std::int64_t axis = 1 + axis_index(scatter->attrs.integer("axis"), scatter.rank());
      const Exprs args{noted(scatter->args[0]), noted(scatter->args[1]), unsqueeze(scatter->args[2], 0)};
      next = next + reshape_like(scatter->op.apply(args, {{"axis", axis}}), next);
    }
  }
  each_pass.results = joined(each_pass.results, notes);
  add_notes.params.push_back(filled);
  add_notes = add_notes.without_checks();
}

}  // namespace variate
