#pragma once

#include "variate/distributions/family.h"

namespace variate {

struct Chi2Law {
  Expr df;
  static constexpr auto name = "Chi2";
  static constexpr auto support = nonnegative;
  static constexpr std::array params{Param{"df", &Chi2Law::df, positive}};

  /// Gamma(df / 2, 1/2).
  Distribution equivalent() const;
};
using Chi2 = Family<Chi2Law>;

}  // namespace variate
