#pragma once
// What the rejection samplers share. Each takes a `noise`, and `noise(n)` gives the bits of attempt n. They
// come from a counter of the element's index and n, so a lane's value does not depend on how long its
// neighbours take.

#include "variate/ops/math/variates.h"

namespace variate::math {

/// The random bits of one attempt, for each lane. Those that go unused are never computed.
template <class T>
struct Attempt {
  Bits<T> first, second, third, fourth;
};

template <class T>
struct Proposal {
  T value;
  Mask<T> accepted;
};

/// Every sampler accepts more than half of its proposals, so this many never all fail.
inline constexpr unsigned most_attempts = 128;

/// The first accepted value of `propose(n, pending)` for each `pending` lane, and NaN for the others.
template <class T, class Propose>
VARIATE_INLINE T first_accepted(Mask<T> pending, Propose propose) {
  T value(not_a_number);
  for (unsigned n = 0; n < most_attempts && any(pending); ++n) {
    const Proposal<T> proposal = propose(n, pending);
    value = select(pending, proposal.value, value);
    pending = pending && !proposal.accepted;
  }
  return value;
}

}  // namespace variate::math
