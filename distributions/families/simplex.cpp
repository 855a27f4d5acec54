// Draws here may round to 0 or 1. Each is a transform's output, so that its own score finds the logarithm or
// the logit that it came from, and stays finite.

#include "variate/distributions/builtins.h"
#include "variate/distributions/families/dirichlet.h"
#include "variate/distributions/families/relaxed.h"
#include "variate/distributions/stable_forms.h"
#include "variate/distributions/standard_gamma.h"
#include "variate/distributions/transforms/elementary.h"
#include "variate/ops/statistics.h"

namespace variate {
namespace {

Expr point_from(const Expr& log_weights) { return ExpTransform().forward(log_softmax(log_weights)); }
Expr log_of_point(const Expr& x) { return ExpTransform().inverse(x); }

}  // namespace

// Gamma variables, given that their sum is n. Their values have a fixed sum, and so no slope.
Expr DirichletLaw::log_prob(const Expr& x) const {
  const Expr n = stop_gradient(total()), log_n = log(n);
  const Expr each = log_gamma_density(concentration, n * stop_gradient(x), log_n + log_of_point(x));
  return sum(each, -1) +
         squeeze((size(concentration, -1) - 1) * log_n - log_gamma_density(total(), n, log_n), -1);
}

Expr DirichletLaw::rsample(Noise& noise) const { return point_from(log_gamma_rsample(noise, concentration)); }

Expr DirichletLaw::mode() const {
  const Expr excess = relu(concentration - 1);
  return where(max(concentration, -1, true) < 1, one_hot(argmax(concentration, -1), concentration),
               excess / sum(excess, -1, true));
}

Expr RelaxedBernoulliLaw::moved_by(const Expr& logistic) const {
  return SigmoidTransform().forward((log_odds() + logistic) / temperature);
}

Expr RelaxedBernoulliLaw::noise_at(const Expr& x) const {
  const Expr t = SigmoidTransform().inverse(x);
  return where(abs(t) == infinity, t, temperature * t - log_odds());
}

Expr RelaxedBernoulliLaw::log_prob(const Expr& x) const {
  // The Logistic density is sech²(z / 2) / 4, and so is the sigmoid's slope.
  const Expr t = SigmoidTransform().inverse(x), inside = log_sech2(noise_at(x) / 2) - log_sech2(t / 2);
  // Near 0 the density goes as x^(temperature - 1) / odds. Odds of 0 or infinity put all the mass at an end.
  const Expr tilt = sign(t) * log_odds();
  const Expr gap = minimum(x, 1 - x);
  const Expr change = strong_multiply(temperature - 1, log(gap)) -
                      where(temperature == 1, 2 * log1p(strong_multiply(gap, expm1(tilt))), 0);
  return log(temperature) + where(abs(t) == infinity, where(isfinite(tilt), tilt + change, tilt), inside);
}

Expr RelaxedBernoulliLaw::prob(const Expr& x) const {
  const Expr gap = minimum(x, 1 - x), tilt = sign(x - 0.5) * log_odds();
  return exp_with_slope(log_prob(x), gap == 0 && isfinite(tilt),
                        strong_multiply(temperature * exp(tilt), power_at_zero(gap, temperature - 1)));
}

Expr RelaxedOneHotCategoricalLaw::rsample(Noise& noise) const {
  return point_from((log_weights() - log(-log(noise.uniform()))) / per_event(temperature, 1));
}

// (K - 1)! T^(K - 1) Π softmax(logits - T log x) / x, over the K classes that are not masked.
Expr RelaxedOneHotCategoricalLaw::log_prob(const Expr& x) const {
  const Expr log_x = log_of_point(x), is_open = log_weights() > -infinity, is_zero = log_x == -infinity;
  const auto count = [&](const Expr& mask) { return sum(convert(mask, x.type()), -1); };
  const Expr classes = count(is_open), zeros = count(is_open && is_zero);

  // As some coordinates go to 0 together, they alone fill the softmax's total, and their logarithm factors
  // out.
  const Expr log_rest = where(is_zero, 0, log_x),
             scores = log_weights() - per_event(temperature, 1) * log_rest;
  const Expr log_total = logsumexp(where(is_zero || per_event(zeros == 0, 1), scores, -infinity), -1, true);
  const Expr vanishing =
      where(zeros == 0, 0, strong_multiply(zeros - (classes - zeros) * temperature, infinity));

  const Expr each = where(is_open, scores - log_total - log_rest, where(is_zero, 0, -infinity));
  return lgamma(classes) + (classes - 1) * log(temperature) + sum(each, -1) + vanishing;
}

void register_simplex_families(DistributionRegistry& registry) {
  registry.add<Dirichlet, RelaxedBernoulli, RelaxedOneHotCategorical>();
}

}  // namespace variate
