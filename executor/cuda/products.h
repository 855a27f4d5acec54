#pragma once
// Matrix products. Small ones are computed in their loop's kernel, and large ones by cuBLAS.

#include "variate/executor/cuda/gpu.h"
#include "variate/executor/plan.h"

namespace variate::cuda {

/// A `dense_product`: for each member of the batch, an m by k matrix x times a k by n matrix y.
struct Product {
  Product(const Node& node, const Sizes& sizes);
  bool operator==(const Product&) const = default;

  DType dtype;
  /// Whether a factor is stored transposed.
  bool flip_x, flip_y;
  bool strong, shares_y;
  Shape batch;
  std::int64_t m, k, n;
  const std::byte *x = nullptr, *y = nullptr;
  std::byte* out = nullptr;
};

bool goes_to_cublas(const Value& value, const SizeRules& sizes);

/// A cuBLAS handle that works on one stream. It needs the GPU to be current.
class Multiplier {
 public:
  static constexpr std::int64_t workspace_bytes = 16 << 20;

  Multiplier(const Gpu& gpu, Handle stream);
  void start(const Product& product) const;

 private:
  /// With its own, cuBLAS would allocate while a graph is being recorded.
  Allocation workspace_;
  Resource handle_;
};

}  // namespace variate::cuda
