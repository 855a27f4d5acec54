#pragma once

#include "variate/distributions/family.h"

namespace variate {

/// Any scalar base, given that its draw lies from low to high. Either end may be infinite.
struct TruncatedLaw {
  Distribution base;
  Expr low, high;
  static constexpr auto name = "Truncated";
  static constexpr std::array params{Param{"base", &TruncatedLaw::base},
                                     Param{"low", &TruncatedLaw::low, extended_real},
                                     Param{"high", &TruncatedLaw::high, extended_real}};

  void prepare();
  Conditions conditions() const {
    return {{"high", log_mass_ > -infinity, "above low, with some of the base's mass between them"}};
  }
  Support support() const;
  Expr like() const { return base.like(); }
  bool has(Method method) const;

  Expr log_prob(const Expr& x) const { return base.log_prob(x) - log_mass_; }
  Expr log_cdf(const Expr& x) const { return level_of(x).log_p; }
  Expr log_survival_function(const Expr& x) const { return level_of(x).log_q; }
  Expr quantile(const Level& at) const;
  Expr quantile_guess(const Level& at) const { return through_base(at); }
  Expr sample(Noise& noise) const { return through_base(Level::of(noise.uniform())); }

 private:
  /// The base's quantile at the same place. It cannot tell apart levels that differ by less than rounding.
  Expr through_base(const Level& at) const;
  Level level_of(const Expr& x) const {
    return Level::of_logs(base.log_prob_between(before_, x) - log_mass_,
                          base.log_prob_between(x, high) - log_mass_);
  }

  /// The window is (before, high].
  Expr before_, log_mass_;
};
using Truncated = Family<TruncatedLaw>;

}  // namespace variate
