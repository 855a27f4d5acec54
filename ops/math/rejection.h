#pragma once
// What the rejection samplers share. A sampler is made from its parameters, and `propose(noise)` makes one
// attempt, in which `noise(Kind(), k)` is the kth variate, of a kind in variates.h. That depends only on the
// element's index, the attempt's number and k, so a back end may make the attempts in any order.

#include "variate/ops/math/variates.h"

namespace variate::math {

/// Parameters outside their range give an accepted NaN.
template <class T>
struct Proposal {
  T value;
  Mask<T> accepted;
};

/// Every sampler accepts more than half of its proposals, so this many never all fail.
inline constexpr unsigned most_attempts = 128;
/// Variate k of attempt n comes from the stream numbered n * variates_per_attempt + k.
inline constexpr unsigned variates_per_attempt = 3;

}  // namespace variate::math
