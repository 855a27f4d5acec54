#pragma once

#include "variate/distributions/family.h"

namespace variate {

/// n independent Normals, broken into n + 1 shares by StickBreakingTransform.
struct LogisticNormalLaw {
  Expr loc, scale;
  static constexpr auto name = "LogisticNormal";
  static constexpr auto support = simplex;
  static constexpr std::array params{Param{"loc", &LogisticNormalLaw::loc, real_vector.or_scalar()},
                                     Param{"scale", &LogisticNormalLaw::scale, positive_vector.or_scalar()}};

  Distribution equivalent() const;
};
using LogisticNormal = Family<LogisticNormalLaw>;

}  // namespace variate
