#pragma once

#include "variate/distributions/family.h"

namespace variate {

struct StudentTLaw {
  Expr df, loc, scale;
  static constexpr auto name = "StudentT";
  static constexpr auto support = real;
  static constexpr std::array params{Param{"df", &StudentTLaw::df, positive},
                                     Param{"loc", &StudentTLaw::loc, real},
                                     Param{"scale", &StudentTLaw::scale, positive}};

  Expr log_prob(const Expr& x) const;
  Expr log_cdf(const Expr& x) const { return log_below((x - loc) / scale); }
  Expr log_survival_function(const Expr& x) const { return log_below((loc - x) / scale); }
  Expr quantile(const Level& at) const;
  Expr rsample(Noise& noise) const;
  Expr mean() const { return where(df > 1, loc, not_a_number); }
  Expr mode() const { return loc; }
  Expr variance() const { return where(df > 2, square(scale) * inflation(), unbounded_spread()); }
  Expr stddev() const { return where(df > 2, scale * sqrt(inflation()), unbounded_spread()); }
  Expr entropy() const;

 private:
  // These are for a loc of 0 and a scale of 1.
  Expr inflation() const { return 1 + 2 / (df - 2); }
  Expr unbounded_spread() const { return where(df > 1, infinity, not_a_number); }
  Expr log_peak() const;
  Expr log_below(const Expr& z) const;
  Expr is_on_peak(const Expr& z) const;
};
using StudentT = Family<StudentTLaw>;

}  // namespace variate
