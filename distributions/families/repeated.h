#pragma once

#include "variate/distributions/distribution.h"

namespace variate {

/// Independent copies of a base, over a batch shape and an event shape of which its own are scalar.
Distribution repeated(const Distribution& base, const Shape& batch_shape, const Shape& event_shape);

}  // namespace variate
