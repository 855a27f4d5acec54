#pragma once
// Running sums over dense memory, for which a back end has a kernel of its own.

#include <cstddef>
#include <cstdint>

#include "variate/core/dtype.h"

namespace variate::kernels {

/// Along the middle axis of `rows` by `length` by `inner` elements.
struct Scan {
  DType dtype;
  std::int64_t rows, length, inner;
  bool reverse;
};

using ScanKernel = void (*)(const Scan& scan, const std::byte* in, std::byte* out);

/// One sum after the other.
void plain_scan(const Scan& scan, const std::byte* in, std::byte* out);

}  // namespace variate::kernels
