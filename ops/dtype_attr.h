#pragma once

#include "variate/ops/promotion.h"

namespace variate {

/// `x` in the dtype that the attr "dtype" asks for, if there is one.
inline Expr as_asked(const Expr& x, const Attrs& attrs) {
  return attrs.has("dtype") ? cast(x, attrs.dtype("dtype")) : x;
}

}  // namespace variate
