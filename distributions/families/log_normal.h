#pragma once

#include "variate/distributions/families/normal.h"

namespace variate {

struct LogNormalLaw {
  Expr loc, scale;
  static constexpr auto name = "LogNormal";
  static constexpr auto support = positive;
  static constexpr std::array params{Param{"loc", &LogNormalLaw::loc, real},
                                     Param{"scale", &LogNormalLaw::scale, positive}};

  /// TransformedDistribution(Normal(loc, scale), {ExpTransform()}).
  Distribution equivalent() const;
  Expr mean() const { return exp(loc + square(scale) / 2); }
  Expr mode() const { return exp(loc - square(scale)); }
  /// (e^s² - 1) mean². For a large s all the growth goes in one exponent, which overflows only if the result
  /// does.
  Expr variance() const {
    const Expr s2 = square(scale), m = mean();
    return where(s2 < 64, expm1(s2) * m * m, exp(2 * (loc + s2)));
  }
  Expr stddev() const { return sqrt(-expm1(-square(scale))) * exp(loc + square(scale)); }
  Expr entropy() const { return loc + NormalLaw{loc, scale}.entropy(); }

  static NamedArguments params_mv(const Expr& mean, const Expr& variance) {
    const Expr spread = log1p(variance / mean / mean);
    return {{"loc", log(mean) - spread / 2}, {"scale", sqrt(spread)}};
  }
};
using LogNormal = Family<LogNormalLaw>;

}  // namespace variate
