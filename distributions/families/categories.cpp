#include "variate/distributions/builtins.h"
#include "variate/distributions/families/categorical.h"
#include "variate/distributions/families/multinomial.h"
#include "variate/distributions/families/one_hot_categorical.h"

namespace variate {

Expr CategoricalLaw::beyond(const Expr& k) const {
  // The last class has no next one, and the base masks its tails.
  const Expr last = cast(size(classes.weights, -1), DType::int64) - 1;
  return at_position(cumsum(classes.weights, -1, true), minimum(k + 1, last));
}

Expr CategoricalLaw::log_prob_between(const Expr& low, const Expr& high) const {
  const Expr position = as_real(positions());
  const Expr inside = position > per_event(low, 1) && position <= per_event(high, 1);
  const Expr log_mass = probs.defined() ? log(sum(where(inside, classes.probs(), 0), -1))
                                        : logsumexp(where(inside, classes.log_probs(), -infinity), -1);
  const Expr rest = sum(where(inside, 0, classes.probs()), -1);
  return where(isnan(low) || isnan(high), not_a_number, where(rest < 0.5, log1p(0 - rest), log_mass));
}

Support CategoricalLaw::quantile_range(const Level& at) const {
  const Expr is_masked = classes.log_weights == -infinity, position = with_type_of(positions(), at.p.type());
  return whole_between(min(where(is_masked, infinity, position), -1), max(where(is_masked, 0, position), -1));
}

void register_category_families(DistributionRegistry& registry) {
  registry.add<Categorical, OneHotCategorical, Multinomial>();
}

}  // namespace variate
