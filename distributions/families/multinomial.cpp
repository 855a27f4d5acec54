#include "variate/distributions/families/multinomial.h"

#include "variate/distributions/families/chance.h"
#include "variate/distributions/families/count_sums.h"
#include "variate/ops/control.h"
#include "variate/ops/gamma.h"
#include "variate/ops/views.h"

namespace variate {
namespace {

/// Each row of x moved `by` places towards its start, with 0 where nothing arrives.
Expr shifted(const Expr& x, const Expr& by) {
  const Expr source = iota(x, -1) + cast(by, DType::int64), exists = source >= 0 && source < size(x, -1);
  return where(exists, gather(x, where(exists, source, 0), -1), 0);
}

}  // namespace

Support MultinomialLaw::support() const {
  Support counts(nonnegative_integer.of_rank(1));
  counts.joint = [n = per_event(total_count, 1)](const Expr& k) { return sum(k, -1, true) == n; };
  return counts;
}

// Independent Poisson counts, given that their sum is n. Their rates have a fixed sum, and so no slope.
Expr MultinomialLaw::log_prob(const Expr& k) const {
  const Expr n = stop_gradient(total_count), log_p = classes.log_probs();
  const Expr each = log_poisson_mass(k, stop_gradient(mean()), per_event(log(n), 1) + log_p);
  // With all counts in one class the result may be tiny, and must keep its relative accuracy.
  return where(max(k, -1) == n, sum(strong_multiply(k, log_p), -1), sum(each, -1) - log_poisson_mass(n, n));
}

// The first class starts with the whole count. On each pass, every run of classes splits its count between
// its halves by a binomial draw, so the time depends on the number of classes alone.
Expr MultinomialLaw::sample(Noise& noise) const {
  noise.set_like(in_float64(noise.like()));
  const Expr onward = stop_gradient(cumsum(in_float64(classes.weights), -1, true));
  const Expr whole = where(iota(onward, -1) == 0, in_float64(per_event(stop_gradient(total_count), 1)), 0);
  const Expr widest = pow(2.0, floor(log(in_float64(size(onward, -1)) - 0.5) / ln2));
  const auto split = [&](const Exprs& state) -> Exprs {
    const Expr &counts = state[0], &half = state[1];
    const Expr middle = shifted(onward, half), end = shifted(onward, 2 * half);
    const Expr moved = noise.binomial(counts, strong_divide(middle - end, onward - end));
    return {counts - moved + shifted(moved, -half), half / 2};
  };
  return while_loop([](const Exprs& state) { return state[1] >= 1; }, split,
                    {broadcast_like(whole, noise.like()), widest})[0];
}

// The mean of `log_prob`, in which each count is a Binomial.
Expr MultinomialLaw::entropy() const {
  const ClassWeights wide =
      probs.defined() ? ClassWeights::of(in_float64(probs), {}) : ClassWeights::of({}, in_float64(logits));
  const Expr n = in_float64(total_count), trials = per_event(n, 2);
  const Expr p = beside_nodes(wide.probs()), q = beside_nodes(sum_of_others(wide.weights) / wide.total);
  const Chance chance{{p, q, beside_nodes(wide.log_probs()), where(p < 0.5, log1p(-p), log(q))}};
  const CountNodes nodes =
      CountNodes::bell_shaped(trials * p, trials * p * q, trials, CountNodes::count_for(total_count));
  const Expr each = log_poisson_mass(nodes.k, trials * p, log(trials) + chance.log_p);
  return log_poisson_mass(n, n) - sum(nodes.mean_of(each, chance.log_mass(nodes.k, trials)), -1);
}

}  // namespace variate
