#pragma once
// What CUDA gives device code, for a host compiler. One thread runs at a time, so atomics need no care.

// NOLINTBEGIN: the names are CUDA's
#define __global__
#define __launch_bounds__(threads)
#define __shared__ static
#define __noinline__

struct Coordinates {
  unsigned x, y;
};
extern Coordinates threadIdx, blockIdx, gridDim;

void __syncthreads();
inline void __threadfence() {}

long shuffle_bits(long bits, int gap);
template <class T>
T __shfl_xor_sync(unsigned /*every_lane*/, T value, int gap) {
  return __builtin_bit_cast(T, shuffle_bits(__builtin_bit_cast(long, value), gap));
}

template <class T>
T __ldg(const T* address) {
  return *address;
}

template <class T>
T atomicExch(T* address, T value) {
  const T old = *address;
  *address = value;
  return old;
}
template <class T>
T atomicCAS(T* address, T expected, T value) {
  return atomicExch(address, *address == expected ? value : *address);
}
template <class T>
T atomicAdd(T* address, T value) {
  return atomicExch(address, *address + value);
}
template <class T>
T atomicMin(T* address, T value) {
  return atomicExch(address, value < *address ? value : *address);
}
template <class T>
T atomicMax(T* address, T value) {
  return atomicExch(address, value > *address ? value : *address);
}
// NOLINTEND
