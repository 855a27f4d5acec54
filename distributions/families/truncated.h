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

  void prepare() {
    const Support& whole = base.support();
    if (!base.is_scalar_event() || !base.has(Method::cdf) || whole.discrete != whole.kind.whole) {
      throw Error("the base is " + std::string(base.name()) +
                  ", expected a continuous or counting family with a cdf");
    }
    before_ = whole.discrete ? ceil(low) - 1 : low;
    log_mass_ = base.log_prob_between(before_, high);
  }
  Conditions conditions() const {
    return {{"high", log_mass_ > -infinity, "above low, with some of the base's mass between them"}};
  }
  Support support() const {
    const Expr first = maximum(low, base.support().lowest()), last = minimum(high, base.support().highest());
    return base.support().discrete ? whole_between(ceil(first), floor(last)) : between(first, last);
  }
  Expr like() const { return base.like(); }

  Expr log_prob(const Expr& x) const { return base.log_prob(x) - log_mass_; }
  Expr log_cdf(const Expr& x) const { return level_of(x).log_p; }
  Expr log_survival_function(const Expr& x) const { return level_of(x).log_q; }
  Expr quantile(const Level& at) const {
    const Level in_base = Level::of_logs(logaddexp(base.log_cdf(before_), at.log_p + log_mass_),
                                         logaddexp(base.log_survival_function(high), at.log_q + log_mass_));
    // The way there and back may round past an end.
    const Support ends = support();
    return clip(base.quantile_at(in_base), ends.low, ends.high);
  }

 private:
  Level level_of(const Expr& x) const {
    return Level::of_logs(base.log_prob_between(before_, x) - log_mass_,
                          base.log_prob_between(x, high) - log_mass_);
  }

  /// The window is (before, high].
  Expr before_, log_mass_;
};
using Truncated = Family<TruncatedLaw>;

}  // namespace variate
