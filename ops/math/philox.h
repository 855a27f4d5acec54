#pragma once
// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).

#include "variate/ops/math/scalar.h"

namespace variate::math {

/// Names one stream of random bits.
struct Key {
  unsigned long long bits;
};

/// Four 32-bit words, as a counter or as the random bits it maps to. W is a 64-bit integer or a vector of
/// them.
template <class W>
struct Block {
  W low;   ///< word 0, and word 1 above it
  W high;  ///< words 2 and 3
};

/// The full product of the low 32 bits of x and `factor`. Vectors bring their own.
struct MultiplyLow {
  VARIATE_INLINE unsigned long long operator()(unsigned long long x, unsigned factor) const {
    return (x & 0xffffffff) * factor;
  }
};

/// Maps each of N counters to its random bits. Several at once hide each other's latency.
template <class W, int N, class Multiply = MultiplyLow>
VARIATE_INLINE void philox(Key key, Block<W> (&blocks)[N], Multiply multiply = {}) {
  // Each word lies in the low half of a lane. No step reads the upper half, so it is never cleared.
  W words[N][4];
#pragma GCC unroll 8
  for (int i = 0; i < N; ++i) {
    words[i][0] = blocks[i].low;
    words[i][1] = blocks[i].low >> 32;
    words[i][2] = blocks[i].high;
    words[i][3] = blocks[i].high >> 32;
  }
  unsigned long long key0 = key.bits, key1 = key.bits >> 32;
#pragma GCC unroll 10
  for (int round = 0; round < 10; ++round, key0 += 0x9e3779b9, key1 += 0xbb67ae85) {
#pragma GCC unroll 8
    for (int i = 0; i < N; ++i) {
      W(&w)[4] = words[i];
      const W first = multiply(w[0], 0xd2511f53), second = multiply(w[2], 0xcd9e8d57);
      w[0] = (second >> 32) ^ (w[1] ^ key0);
      w[2] = (first >> 32) ^ (w[3] ^ key1);
      w[1] = second;
      w[3] = first;
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < N; ++i) {
    blocks[i] = {(words[i][0] & 0xffffffff) | (words[i][1] << 32),
                 (words[i][2] & 0xffffffff) | (words[i][3] << 32)};
  }
}

/// The random bits of one counter.
template <class W, class Multiply = MultiplyLow>
VARIATE_INLINE Block<W> philox(Key key, W low, W high, Multiply multiply = {}) {
  Block<W> blocks[1] = {{low, high}};
  philox(key, blocks, multiply);
  return blocks[0];
}

/// An unrelated key for each pair (a, b), such as a draw's ordinal and the run. Apply it again to add more.
VARIATE_INLINE Key derive(Key key, unsigned long long a, unsigned long long b) {
  return {philox(key, a, b).low};
}

}  // namespace variate::math
