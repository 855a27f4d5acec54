#pragma once
// Tensors, teams of threads and faults, as kernels see them. The source defines VARIATE_INDEX, an unsigned
// type that holds twice the size of its largest tensor. Every index counts from the start of a whole tensor.

#include "variate/executor/cuda/device/protocol.h"
#include "variate/ops/math/scalar.h"

namespace variate::device {

using Index = VARIATE_INDEX;

inline Index least(Index a, Index b) { return a < b ? a : b; }

/// A tensor that this kernel does not write.
template <class T>
struct Input {
  explicit Input(long address) : data(reinterpret_cast<const T*>(address)) {}

  T operator[](Index i) const {
    if constexpr (sizeof(T) == 1) {
      return __ldg(reinterpret_cast<const unsigned char*>(data + i)) != 0;
    } else {
      return __ldg(data + i);
    }
  }
  const T* at(Index i) const { return data + i; }

  const T* data;
};

/// A tensor that it writes, or just the elements from `origin` on, in scratch memory.
template <class T>
struct Output {
  explicit Output(long address) : data(reinterpret_cast<T*>(address)) {}
  Output(char* scratch, Index origin) : data(reinterpret_cast<T*>(scratch)), origin(origin) {}

  T& operator[](Index i) const { return *at(i); }
  T* at(Index i) const { return data + (i - origin); }

  T* data;
  Index origin = 0;
};

/// A thread's next few elements. Loading them together, ahead of any work, keeps the memory busy.
template <class T, int Count>
struct Loaded {
  Loaded(Input<T> input, Index first, Index spacing, Index end) {
#pragma unroll
    for (int u = 0; u < Count; ++u) values[u] = input[least(first + u * spacing, end - 1)];
  }
  T operator[](int u) const { return values[u]; }

  T values[Count];
};

/// An op with much code, of which a module then has one copy.
template <class Op, class... Args>
__noinline__ auto eval_apart(Args... args) {
  return Op::eval(args...);
}

/// A block's threads in teams of `Size`. Members are neighbours, or else neighbours are in different teams.
template <int Size, bool AreNeighbours = true>
struct Team {
  static constexpr int size = Size, count = block_threads / Size, spacing = AreNeighbours ? 1 : count;

  static Index number() { return AreNeighbours ? threadIdx.x / size : threadIdx.x % count; }
  static Index lane() { return threadIdx.x / spacing % size; }
  /// Every thread of the block must call it.
  static void wait() {
    if constexpr (Size > 1) __syncthreads();
  }
};

/// Eight bytes for each thread of the block to show the others.
inline long* exchange() {
  __shared__ long words[block_threads];
  return words;
}

struct Range {
  Index begin, end;
};

/// Calls `work` for each index of the range, across the block.
template <class Work>
void for_each_in(Range range, Work work) {
  for (Index i = range.begin + threadIdx.x; i < range.end; i += block_threads) work(i);
}

/// Calls `work` for each index below `count`, across the grid.
template <class Work>
void for_each(Index count, Work work) {
  for (Index i = Index(blockIdx.x) * block_threads + threadIdx.x; i < count; i += gridDim.x * block_threads)
    work(i);
}

inline __noinline__ void note_fault(FaultRecord* record, unsigned site, Index position, double number) {
  const unsigned long long key =
      static_cast<unsigned long long>(site) << FaultRecord::position_bits | position;
  volatile FaultRecord& shared = *record;
  if (shared.key < key || atomicMin(&record->key, key) < key) return;
  // Under the lock, a thread that is no longer first cannot overwrite the number of the one that is.
  while (shared.key == key) {
    if (atomicCAS(&record->lock, 0U, 1U) != 0) continue;
    __threadfence();
    if (shared.key == key) shared.number = number;
    __threadfence();
    atomicExch(&record->lock, 0U);
    return;
  }
}

/// An index as counted from the front, or `limit` if it is out of range.
inline Index wrapped(long index, Index limit) {
  const long size = limit;
  return index < -size || index >= size ? limit : index < 0 ? index + size : index;
}

}  // namespace variate::device
