#include "variate/io/paddle/ranges.h"

#include <cmath>
#include <limits>

#include "variate/core/fail.h"
#include "variate/core/op.h"
#include "variate/ops/arithmetic.h"
#include "variate/ops/checks.h"
#include "variate/ops/control.h"
#include "variate/ops/logic.h"
#include "variate/ops/promotion.h"
#include "variate/ops/shapes.h"

namespace variate::paddle {
namespace {

bool is_column(const Shape& shape) {
  return !shape.empty() && shape[0] == dynamic && shape.from(1).size() == 1;
}

/// Whether each position along the node's first axis needs only that position of `arg`, which spans a range
/// or else is the same for all of it.
bool keeps_positions(const Expr& node, const Expr& arg, bool spans) {
  if (node->op.kind == Kind::reshape) return spans && is_column(arg.shape()) && is_column(node.shape());
  if (node->op.kind != Kind::elementwise && node->op.name() != "broadcast_like") return false;
  return spans ? arg.rank() == node.rank() : arg.rank() < node.rank() || arg.shape()[0] == 1;
}

}  // namespace

Expr Ranges::add(double start, const Expr& end, double step, DType dtype) {
  if (!(step > 0) || !std::isfinite(start)) fail("a range whose end depends on a feed must count up");
  const Expr limit = stop_gradient(cast(reshape(end, {}), DType::float64));
  const Expr check = require(isfinite(limit), limit, "arange: end", "a finite number");
  Expr stand_in = placeholder({dtype, {dynamic}});
  spanned_[stand_in.node()] = {stand_in, ranges_.size()};
  ranges_.push_back({stand_in, after(limit, {check}), start, step});
  return stand_in;
}

void Ranges::follow(const Exprs& results) {
  if (ranges_.empty()) return;
  const auto is_old = [&](const Expr& node) { return node->serial <= newest_; };
  for (const Expr& node : topological_order(results, is_old)) {
    const auto first =
        std::find_if(node->args.begin(), node->args.end(), [&](const Expr& x) { return spans(x); });
    if (first == node->args.end()) continue;
    const std::size_t range = spanned_.at(first->node()).range;
    for (const Expr& arg : node->args) {
      if (!keeps_positions(node, arg, spans(arg)) || (spans(arg) && spanned_.at(arg.node()).range != range))
        fail("a range whose end depends on a feed allows only elementwise ops, and then sum or max");
    }
    spanned_[node.node()] = {node, range};
  }
  for (const Expr& result : results) newest_ = std::max(newest_, result->serial);
}

Expr Ranges::reduce(const Expr& x, const Reduction& reduction, bool is_sum) const {
  const Range& range = ranges_[spanned_.at(x.node()).range];
  const auto term_at = [&](const Expr& number) {
    NodeMap<Expr> given{{range.stand_in.node(), cast(unsqueeze(number, 0), range.stand_in.dtype())}};
    for (const Expr& node : topological_order({x}, [&](const Expr& each) { return !spans(each); })) {
      if (!spans(node)) given[node.node()] = node;
    }
    return reduction(rewrite({x}, with_args, given)[0]);
  };
  const auto number_at = [&](const Expr& pass) { return range.start + range.step * pass; };
  const Expr zero = Tensor(0.0), like = term_at(zero);
  const Expr empty =
      full_like(cast(like, DType::float64), is_sum ? 0 : -std::numeric_limits<double>::infinity());

  const auto goes_on = [&](const Exprs& state) { return number_at(state[0]) < range.end; };
  const auto pass = [&](const Exprs& state) {
    const Expr term = cast(term_at(number_at(state[0])), DType::float64);
    return Exprs{state[0] + 1, is_sum ? state[1] + term : maximum(state[1], term)};
  };
  return cast(while_loop(goes_on, pass, {zero, empty})[1], like.dtype());
}

}  // namespace variate::paddle
