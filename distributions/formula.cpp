#include "variate/distributions/formula.h"

#include <limits>
#include <set>

#include "variate/core/op.h"

namespace variate {

Level Level::of_logs(const Expr& log_p, const Expr& log_q) {
  const Expr is_low = log_p < log_q, small = where(is_low, log_p, log_q), large = log1mexp(small);
  const Expr below = where(is_low, small, large), above = where(is_low, large, small);
  return {exp(below), exp(above), below, above};
}

Level Level::either(const Expr& mask, const Level& chosen, const Level& otherwise) {
  const auto pick = [&](Expr Level::*form) { return where(mask, chosen.*form, otherwise.*form); };
  return {pick(&Level::p), pick(&Level::q), pick(&Level::log_p), pick(&Level::log_q)};
}

Expr sum_event(const Expr& x, int rank) { return rank == 0 ? x : sum(x, Axes::last(rank)); }
Expr any_event(const Expr& x, int rank) { return rank == 0 ? x : any(x, Axes::last(rank)); }
Expr all_event(const Expr& x, int rank) { return rank == 0 ? x : all(x, Axes::last(rank)); }
Expr per_event(const Expr& x, int rank) { return rank == 0 ? x : unsqueeze(x, Axes::last(rank)); }

Expr diagonal_matrix(const Expr& x) {
  const Expr position = iota(x, -1);
  return where(per_event(position, 1) == position, per_event(x, 1), 0);
}

double largest_finite(DType dtype) {
  return dtype == DType::float32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
}

double unit_step(DType dtype) {
  return dtype == DType::float32 ? std::numeric_limits<float>::epsilon()
                                 : std::numeric_limits<double>::epsilon();
}

Expr with_type_of(const Expr& x, const Type& type) {
  return with_notes_of(type.weak ? convert(x, type) : cast(x, type.dtype), x);
}

Expr widened(const Expr& x, const Expr& like) {
  const bool is_wide =
      like.shape().is_static() && x.shape().is_static() && broadcast(x.shape(), like.shape()) == x.shape();
  return is_wide || like.rank() == 0 ? x : with_notes_of(broadcast_like(x, like), x);
}

bool same_expression(const Expr& a, const Expr& b) {
  std::vector<std::pair<const Node*, const Node*>> pending{{a.node(), b.node()}};
  std::set<std::pair<const Node*, const Node*>> seen;
  while (!pending.empty()) {
    const auto [x, y] = pending.back();
    pending.pop_back();
    if (x == y || !seen.emplace(x, y).second) continue;
    if (&x->op != &y->op || x->op.kind == Kind::input || x->args.size() != y->args.size()) return false;
    if (!(x->attrs == y->attrs)) return false;
    for (std::size_t i = 0; i < x->args.size(); ++i)
      pending.emplace_back(x->args[i].node(), y->args[i].node());
  }
  return true;
}

}  // namespace variate
