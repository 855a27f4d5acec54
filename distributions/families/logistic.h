#pragma once

#include <numbers>

#include "variate/distributions/family.h"

namespace variate {

struct LogisticLaw {
  Expr loc, scale;
  static constexpr auto name = "Logistic";
  static constexpr auto support = real;
  static constexpr std::array params{Param{"loc", &LogisticLaw::loc, real},
                                     Param{"scale", &LogisticLaw::scale, positive}};

  Expr log_prob(const Expr& x) const { return log_sech2(0.5 * z(x)) - (log(scale) + 2 * ln2); }
  Expr cdf(const Expr& x) const { return sigmoid(z(x)); }
  Expr log_cdf(const Expr& x) const { return log_sigmoid(z(x)); }
  Expr survival_function(const Expr& x) const { return sigmoid(-z(x)); }
  Expr log_survival_function(const Expr& x) const { return log_sigmoid(-z(x)); }
  Expr quantile(const Expr& p) const { return loc + scale * logit(p); }
  Expr quantile(const Level& at) const { return loc + scale * (at.log_p - at.log_q); }
  Expr mean() const { return loc; }
  Expr mode() const { return loc; }
  Expr stddev() const { return pi / std::numbers::sqrt3 * scale; }
  Expr entropy() const { return log(scale) + 2; }

 private:
  Expr z(const Expr& x) const { return (x - loc) / scale; }
};
using Logistic = Family<LogisticLaw>;

}  // namespace variate
