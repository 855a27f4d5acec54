#pragma once

#include "variate/distributions/family.h"

namespace variate {

struct UniformLaw {
  Expr low, high;
  static constexpr auto name = "Uniform";
  static constexpr std::array params{Param{"low", &UniformLaw::low, real},
                                     Param{"high", &UniformLaw::high, real}};
  Conditions conditions() const { return {{"high", low < high, "above low"}}; }
  Support support() const { return between(low, high).with_finite_ends(); }

  Expr log_prob(const Expr& x) const { return where(isnan(x), x, -entropy()); }
  Expr cdf(const Expr& x) const { return (x - low) / width(); }
  Expr survival_function(const Expr& x) const { return (high - x) / width(); }
  Expr quantile(const Level& at) const {
    return where(at.p < 0.5, low + width() * at.p, high - width() * at.q);
  }
  Expr rsample(Noise& noise) const { return low + width() * noise.uniform(); }
  Expr mean() const { return low / 2 + high / 2; }
  Expr variance() const { return square(width()) / 12; }
  Expr entropy() const { return log(width()); }
  Expr kl_divergence(const UniformLaw& q) const {
    return where(q.low <= low && high <= q.high, log1p(((q.high - high) + (low - q.low)) / width()),
                 infinity);
  }

  Expr width() const { return high - low; }
};
using Uniform = Family<UniformLaw>;

}  // namespace variate
