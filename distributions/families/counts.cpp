#include "variate/distributions/builtins.h"
#include "variate/distributions/families/bernoulli.h"
#include "variate/distributions/families/binomial.h"
#include "variate/distributions/families/count_sums.h"
#include "variate/distributions/families/geometric.h"
#include "variate/distributions/families/negative_binomial.h"
#include "variate/distributions/families/poisson.h"

namespace variate {
namespace {

template <class Law>
Law law_beside_nodes(const Law& law) {
  return {.total_count = beside_nodes(law.total_count),
          .probs{},
          .logits{},
          .chance = law.chance.changed(beside_nodes)};
}

CountNodes nodes_of(const BinomialLaw& given) {
  const BinomialLaw law = law_beside_nodes(given);
  return CountNodes::bell_shaped(law.mean(), law.variance(), law.total_count,
                                 CountNodes::count_for(given.total_count));
}

/// The right tail falls as p^k.
CountNodes nodes_of(const NegativeBinomialLaw& given) {
  const NegativeBinomialLaw law = law_beside_nodes(given);
  const Expr reach = 10 * sqrt(law.variance());
  return CountNodes::skewed(law.mean() - reach, law.mean() + reach - 50 / law.chance.log_p);
}

template <class Law>
Expr entropy_of_trials(const Law& given) {
  const Law law = law_beside_nodes(given);
  const CountNodes nodes = nodes_of(given);
  const Expr log_mass = law.log_prob(nodes.k);
  // Where the outcome is certain the slope is infinite, and comes from a count that has no mass yet.
  return where(given.variance() == 0, in_float64(given.total_count * given.chance.entropy()),
               -nodes.mean_of(log_mass, log_mass));
}

template <class Law>
Expr summed_kl(const Law& given, const Law& other) {
  const Law p = law_beside_nodes(given), q = law_beside_nodes(other);
  const CountNodes nodes = nodes_of(given);
  const Expr log_mass = p.log_prob(nodes.k);
  return nodes.mean_of(log_mass - q.log_prob(nodes.k), log_mass);
}

Expr bernoulli_poisson_kl(const Bernoulli& p, const Poisson& q) {
  const Chance& chance = p->chance;
  return divergence_term(chance.p, q->rate, chance.log_p, log(q->rate)) +
         divergence_term(chance.q, 1.0, chance.log_q, 0.0);
}

/// Only Poisson(0) keeps within a bounded support.
Expr poisson_bounded_kl(const Poisson& p, const Distribution& q) {
  return where(p->rate == 0, 0 - q.log_prob(0.0), infinity);
}

}  // namespace

Expr PoissonLaw::entropy() const {
  const Expr wide = beside_nodes(rate);
  const CountNodes nodes = CountNodes::bell_shaped(wide, wide);
  const Expr log_mass = log_poisson_mass(nodes.k, wide);
  const Expr summed = where(rate == 0, in_float64(xlogy(rate, rate)), nodes.mean_of(log_mass, log_mass));
  return bell_entropy(0 - summed, rate, 1.0);
}

Expr BinomialLaw::entropy() const {
  return bell_entropy(entropy_of_trials(*this), variance(), square(chance.q - chance.p));
}

Expr BinomialLaw::kl_divergence(const BinomialLaw& q) const {
  Expr alike = in_float64(strong_multiply(total_count, chance.kl_divergence(q.chance)));
  if (same_expression(total_count, q.total_count)) return alike;
  // Against a q that is sure to succeed every time, counts too far out for the sum would still be fatal.
  const Expr escapes = (total_count > q.total_count && chance.is_possible()) ||
                       (q.total_count > 0 && q.chance.log_q == -infinity);
  return where(total_count == q.total_count, alike, where(escapes, infinity, summed_kl(*this, q)));
}

Expr NegativeBinomialLaw::log_prob(const Expr& k) const {
  const Expr& r = total_count;
  // The textbook's form cancels for a large r, but its derivatives do not.
  const Expr textbook = k * chance.log_p + r * chance.log_q - lbeta(k + 1, r);
  const Expr exact =
      log_beta_density(k + 1, r, chance.p, chance.q, chance.log_p, chance.log_q) + chance.log_q;
  return where(k == 0, r * chance.log_q, same_value(stop_gradient(exact), textbook) - log(k + r));
}

Expr NegativeBinomialLaw::entropy() const {
  // Near a count r of 0 the entropy goes as r log(r) log(q).
  const Expr near_zero = strong_multiply(xlogy(total_count, total_count), -chance.log_q);
  return where(total_count == 0, in_float64(0 - near_zero), entropy_of_trials(*this));
}

Expr NegativeBinomialLaw::kl_divergence(const NegativeBinomialLaw& q) const {
  // Counts that are merely equal need the sum, for the slope in each.
  if (total_count.node() != q.total_count.node()) return summed_kl(*this, q);
  return strong_multiply(total_count / chance.q, chance.kl_divergence(q.chance));
}

void register_count_families(DistributionRegistry& registry) {
  registry.add<Bernoulli, Geometric, Poisson, Binomial, NegativeBinomial>();
  registry.add_kl<Bernoulli, Poisson>(bernoulli_poisson_kl);
  registry.add_kl<Poisson, Bernoulli>(poisson_bounded_kl);
  registry.add_kl<Poisson, Binomial>(poisson_bounded_kl);
}

}  // namespace variate
