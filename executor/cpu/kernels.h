#pragma once
// What each instruction set's kernels offer. Only plain data crosses this boundary.

#include <cstddef>
#include <cstdint>

#include "variate/core/dtype.h"
#include "variate/ops/combine.h"
#include "variate/ops/math/philox.h"
#include "variate/ops/scan.h"

namespace variate::kernels {
struct Products;
}

namespace variate::cpu {

/// Kernels work in whole SIMD registers, so they may touch this many bytes past a block's last element.
inline constexpr std::int64_t overrun_bytes = 128;

/// An op below this cost is bound by loads and stores.
inline constexpr int light_cost = 8;
/// From this cost on, an op leaves loads to spare for prefetching.
inline constexpr int slow_cost = 3;

/// What a survey has found a boolean to be in the elements of a block.
enum class Finding { all_false, all_true, unknown };

/// The rows that a loop has in hand.
struct Block {
  /// Where each value's part of the block is.
  std::byte** slots;
  std::int64_t first_row, rows;
  /// The result of the last survey.
  Finding finding;
  /// The slots of the windows whose next rows no kernel has prefetched yet, up to a 0.
  const int* ahead;
};

/// One member of a loop, applied to a block.
struct Instruction {
  using Kernel = void (*)(const Instruction&, Block&);
  static constexpr std::size_t max_args = 4;

  Kernel run = nullptr;
  /// Elements in a row. Instructions share these numbers, so that a change of size rewrites only a few.
  /// Null for one that goes through no elements, such as a prefetch.
  const std::int64_t* width = nullptr;
  /// For any kernel but an elementwise one, its other settings.
  const void* task = nullptr;
  /// Slots.
  int out = 0, args[max_args] = {};
  /// Bit k says that argument k is one element that stands for all.
  unsigned uniform = 0;
  /// For a slow kernel: how many of the block's windows `ahead` it prefetches, at most 2.
  int prefetches = 0;
};

using DrawKernel = void (*)(math::Key key, std::uint64_t first, std::int64_t count, std::byte* const* params,
                            unsigned uniform, std::byte* out);

/// Where the partners of a block's elements lie in another tensor, in elements; see Layout.
struct Strides {
  std::int64_t row, column, index, index_limit;
};

/// Works on `rows` by `columns` consecutive elements of a block, and their partners. `index` is null, or has
/// an entry for each dense element. Returns the position of the first entry that is out of range, or -1.
using TileKernel = std::int64_t (*)(const Strides& strides, std::byte* dense, std::byte* strided,
                                    const std::int64_t* index, std::int64_t rows, std::int64_t columns);

/// Wide totals are float64 for floats, and int64 for integers.
inline constexpr std::int64_t total_bytes = 8;

/// The pieces of one reduction.
struct ReductionKernels {
  /// Sets totals to the identity.
  void (*start)(std::byte* totals, std::int64_t count);
  /// Combines the dense elements into strided totals.
  TileKernel accumulate;
  void (*merge)(std::byte* totals, const std::byte* more, std::int64_t count);
  void (*finish)(std::byte* out, const std::byte* totals, std::int64_t count);
  /// All of the above in one, for reducing each of some dense rows.
  void (*reduce_rows)(std::byte* out, const std::byte* in, std::int64_t rows, std::int64_t columns);
};

struct Chain;

struct Kernels {
  const char* name;
  std::int64_t register_bytes;
  /// `lane` is the dtype of the last argument.
  Instruction::Kernel (*elementwise)(const char* op, DType lane, unsigned uniform);
  /// A kernel that stores nothing, and only sets the block's `finding`. Null unless the op compares floats
  /// with fixed bounds.
  Instruction::Kernel (*survey)(const char* op, DType lane, unsigned uniform);
  Instruction::Kernel (*chain)(const Chain& chain, DType lane);
  DrawKernel (*draw)(const char* op, DType dtype);
  /// Copies strided elements to dense ones.
  TileKernel (*read)(DType dtype);
  /// Totals that are not `wide` have the dtype of the elements.
  ReductionKernels (*reduction)(Combine combine, DType dtype, bool wide);
  const kernels::Products* products;
  kernels::ScanKernel scan;
};

namespace avx512 {
extern const Kernels kernels;
}
namespace avx2 {
extern const Kernels kernels;
}
namespace sse2 {
extern const Kernels kernels;
}
namespace neon {
extern const Kernels kernels;
}

}  // namespace variate::cpu
