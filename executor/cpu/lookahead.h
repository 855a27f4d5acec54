#pragma once
// A costly function leaves the processor's loads idle, so its kernel prefetches as it goes.

namespace variate::cpu {

/// An op below this cost is bound by loads and stores.
inline constexpr int light_cost = 8;

/// The task, if any, of a costly op of one float: two windows, whose rows are as large as the op's.
struct Lookahead {
  int slots[2];
};

}  // namespace variate::cpu
