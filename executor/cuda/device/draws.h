#pragma once

#include "variate/executor/cuda/device/basics.h"
#include "variate/ops/draw_ops.h"

namespace variate::device {

/// Four neighbouring elements of a draw with no parameters, from a multiple of four on. Written out so, the
/// compiler sees that they share their random bits, and makes those once.
template <class Op, class T>
struct Drawn {
  Drawn(math::Key key, Index first)
      : values{at(key, first / 4, 0), at(key, first / 4, 1), at(key, first / 4, 2), at(key, first / 4, 3)} {}
  T operator[](int u) const { return values[u]; }

  VARIATE_INLINE static T at(math::Key key, unsigned long long group, unsigned u) {
    return op::draw_one<Op, T>(key, group << 2 | u, nullptr);
  }

  T values[4];
};

}  // namespace variate::device
