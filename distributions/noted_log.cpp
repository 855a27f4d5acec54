#include "variate/distributions/noted_log.h"

#include <limits>

#include "variate/core/primitives.h"
#include "variate/distributions/transforms/elementary.h"

namespace variate {

Expr with_log(const Expr& x, const Expr& log_x) {
  return image_of(x, ExpTransform().binding().key(), {where(keeps_its_log(x), log(x), log_x)});
}

Expr noted_log(const Expr& x) {
  return is_image(x) && ExpTransform().produced(x) ? ExpTransform().inverse(x) : Expr();
}

Expr keeps_its_log(const Expr& x) {
  const bool single = x.dtype() == DType::float32;
  return within(x, single ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min(), infinity);
}

}  // namespace variate
