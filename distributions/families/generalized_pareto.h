#pragma once

#include "variate/distributions/family.h"
#include "variate/distributions/stable_forms.h"

namespace variate {

/// A concentration of 0 gives an exponential tail, and a negative one gives the support an upper end.
struct GeneralizedParetoLaw {
  Expr loc, scale, concentration;
  static constexpr auto name = "GeneralizedPareto";
  static constexpr std::array params{Param{"loc", &GeneralizedParetoLaw::loc, real},
                                     Param{"scale", &GeneralizedParetoLaw::scale, positive},
                                     Param{"concentration", &GeneralizedParetoLaw::concentration, real}};
  Support support() const { return between(loc, highest()); }

  Expr log_prob(const Expr& x) const {
    // At a concentration of -1 the density is flat, up to the end where the hazard is infinite.
    return where(isnan(x), x, -log(scale) - strong_multiply(1 + concentration, hazard(x)));
  }
  Expr log_survival_function(const Expr& x) const { return -hazard(x); }
  Expr quantile(const Level& at) const { return loc + scale * expm1_over(concentration, -at.log_q); }
  Expr mean() const { return where(concentration < 1, loc + scale / (1 - concentration), infinity); }
  Expr mode() const { return where(concentration < -1, highest(), loc); }
  Expr stddev() const {
    return where(concentration < 0.5, scale / (1 - concentration) / sqrt(1 - 2 * concentration), infinity);
  }
  Expr entropy() const { return log(scale) + concentration + 1; }

 private:
  Expr highest() const { return where(concentration < 0, loc + scale * (-1 / concentration), infinity); }
  /// The cumulative hazard. The upper end is rounded, so a value in the support can lie just past the pole.
  Expr hazard(const Expr& x) const {
    const Expr z = (x - loc) / scale;
    return where(concentration * z <= -1, infinity, log1p_over(concentration, z));
  }
};
using GeneralizedPareto = Family<GeneralizedParetoLaw>;

}  // namespace variate
