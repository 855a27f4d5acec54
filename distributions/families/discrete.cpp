#include "variate/distributions/families/discrete.h"

#include "variate/ops/views.h"
#include "variate/ops/weighted_index.h"

namespace variate {
namespace {

Expr with_rank(const Expr& x, int rank) {
  return x.rank() >= rank ? x : unsqueeze(x, Axes().resolve(rank - x.rank()));
}

/// log(total), which keeps its digits where all weights but a single 1 are tiny.
Expr log_of_total(const Expr& weights, const Expr& total) {
  const Expr lesser = sum(where(weights < 1, weights, 0), -1, true), ones = floor(total - lesser + 0.5);
  return same_value(stop_gradient(log1p(lesser + (ones - 1))), log(total));
}

}  // namespace

Expr fine_uniform(Noise& noise) {
  const Expr like = noise.like();
  noise.set_like(in_float64(like));
  Expr u = noise.uniform();
  noise.set_like(like);
  return u;
}

Expr divergence_term(const Expr& p, const Expr& q, const Expr& log_p, const Expr& log_q) {
  const Expr gap = log_p - log_q;
  const Expr term = where(abs(gap) < 1, p * (gap + expm1(-gap)), strong_multiply(p, gap) + (q - p));
  return where(log_q == -infinity, where(log_p == -infinity, q, infinity), term);
}

Expr sum_of_others(const Expr& x) {
  const Expr total = sum(x, -1, true), dominates = x > 0.75 * total;
  return where(dominates, sum(where(dominates, 0, x), -1, true), total - x);
}

Expr at_position(const Expr& table, const Expr& position) {
  const Expr index = per_event(position, 1);
  return squeeze(take_along_axis(with_rank(table, index.rank()), with_rank(index, table.rank()), -1), -1);
}

Expr one_hot(const Expr& position, const Expr& like) {
  return convert(per_event(position, 1) == iota(like, -1), like.type());
}

ClassWeights ClassWeights::of(const Expr& probs, const Expr& logits) {
  const Expr largest = stop_gradient(max(logits.defined() ? logits : probs, -1, true));
  ClassWeights classes;
  if (logits.defined()) {
    classes.log_weights = logits - largest;
    classes.weights = exp(classes.log_weights);
  } else {
    classes.weights = probs / largest;
    classes.log_weights = log(classes.weights);
  }
  classes.total = sum(classes.weights, -1, true);
  classes.log_total = log_of_total(classes.weights, classes.total);
  return classes;
}

Expr ClassWeights::entropy() const {
  return squeeze(log_total - sum(strong_multiply(weights, log_weights), -1, true) / total, -1);
}

Expr ClassWeights::kl_divergence(const ClassWeights& q) const {
  return sum(divergence_term(probs(), q.probs(), log_probs(), q.log_probs()), -1);
}

Expr ClassWeights::draw(Noise& noise) const { return weighted_index(weights, fine_uniform(noise)); }

Expr ClassWeights::covariance() const {
  const Expr position = iota(weights, -1), p = probs();
  return where(per_event(position, 1) == position, per_event(variance(), 1),
               0 - per_event(p, 1) * unsqueeze(p, -2));
}

}  // namespace variate
