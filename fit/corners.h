#pragma once
// Maxima where a function is not smooth in some coordinates: it has a kink, as in a Laplace's location, or
// an edge, as in the end of a Uniform.

#include "variate/fit/maximize.h"

namespace variate::dense {

/// Goes on from a search that found no maximum. It holds each coordinate that has a corner, and maximizes
/// over the others. At a maximum, the held ones are those `involved`. If there is none, it returns `smooth`.
Maximum with_corners_held(const SmoothFunction& function, const Maximum& smooth);

}  // namespace variate::dense
