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
  const auto log_mass = [&](const Expr& chosen) {
    if (probs.defined()) return log(sum(where(chosen, classes.probs(), 0), -1));
    return logsumexp(where(chosen, classes.log_probs(), -infinity), -1);
  };
  return where(isnan(low) || isnan(high), not_a_number,
               Level::of_logs(log_mass(inside), log_mass(!inside)).log_p);
}

void register_category_families(DistributionRegistry& registry) {
  registry.add<Categorical, OneHotCategorical, Multinomial>();
}

}  // namespace variate
