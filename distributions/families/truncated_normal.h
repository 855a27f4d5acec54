#pragma once

#include "variate/distributions/family.h"

namespace variate {

struct TruncatedNormalLaw {
  Expr loc, scale, low, high;
  static constexpr auto name = "TruncatedNormal";
  static constexpr std::array params{Param{"loc", &TruncatedNormalLaw::loc, real},
                                     Param{"scale", &TruncatedNormalLaw::scale, positive},
                                     Param{"low", &TruncatedNormalLaw::low, extended_real},
                                     Param{"high", &TruncatedNormalLaw::high, extended_real}};
  Conditions conditions() const { return {{"high", low < high, "above low"}}; }
  Support support() const { return between(low, high); }

  Distribution equivalent() const;
  Expr mode() const { return clip(loc, low, high); }
  Expr mean() const;
  Expr variance() const;
  Expr entropy() const;
};
using TruncatedNormal = Family<TruncatedNormalLaw>;

}  // namespace variate
