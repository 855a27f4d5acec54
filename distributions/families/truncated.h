#pragma once

#include "variate/distributions/family.h"
#include "variate/distributions/window.h"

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
    return {{"high", has_mass_, "above low, with some of the base's mass between them"}};
  }
  Support support() const;
  Expr like() const { return base.like(); }
  bool has(Method method) const;

  Expr log_prob(const Expr& x) const { return base.log_prob(x) - log_mass_; }
  Expr tail(Method which, const Expr& x) const;
  Expr quantile(const Level& at) const;
  Expr quantile_guess(const Level& at) const { return through_base(at); }
  Expr sample(Noise& noise) const { return through_base(Level::of(noise.uniform())); }

 private:
  /// The base's quantile at the same place. It cannot tell apart levels that differ by less than rounding.
  Expr through_base(const Level& at) const;
  /// Where that place can be had without logarithms.
  Expr is_plain(const Level& at) const;
  /// The base's masses below and above it.
  Cut cut_at(const Level& at) const {
    return {window_.low.below + at.p * window_.mass, window_.high.above + at.q * window_.mass};
  }

  /// The window is (before, high].
  Expr before_, log_mass_, has_mass_;
  Window window_;
};
using Truncated = Family<TruncatedLaw>;

}  // namespace variate
