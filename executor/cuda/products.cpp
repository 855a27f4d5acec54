#include "variate/executor/cuda/products.h"

#include <map>
#include <mutex>

#include "variate/core/fail.h"

namespace variate::cuda {
namespace {

void check_cublas(int status, const char* task) {
  if (status != 0) fail("cuBLAS failed to {} (status {})", task, status);
}

/// Handles are lent and never destroyed. Destroying one waits for the whole GPU, which ruins a graph that
/// another thread is recording, and at exit cuBLAS may be gone already.
Resource borrow_handle(const Gpu& gpu) {
  static auto& mutex = *new std::mutex;
  static auto& idle_by_gpu = *new std::map<int, std::vector<Handle>>;
  const std::lock_guard lock(mutex);
  std::vector<Handle>& idle = idle_by_gpu[gpu.place().device];
  Handle handle = nullptr;
  if (idle.empty()) {
    check_cublas(cublas().create(&handle), "start");
  } else {
    handle = idle.back();
    idle.pop_back();
  }
  return {handle, [&idle](Handle lent) {
            const std::lock_guard returning(mutex);
            idle.push_back(lent);
          }};
}

/// cuBLAS takes matrices by columns, so to it the result is y x.
template <class T, class Multiply>
int multiply(Multiply function, Handle handle, const Product& p) {
  const T one = 1, zero = 0;
  const bool is_one_product = p.shares_y && !p.flip_x;
  const std::int64_t m = is_one_product ? p.batch.size() * p.m : p.m;
  return function(handle, p.flip_y ? transposed : as_stored, p.flip_x ? transposed : as_stored, p.n, m, p.k,
                  &one, reinterpret_cast<const T*>(p.y), p.flip_y ? p.k : p.n, p.shares_y ? 0 : p.k * p.n,
                  reinterpret_cast<const T*>(p.x), p.flip_x ? m : p.k, m * p.k, &zero,
                  reinterpret_cast<T*>(p.out), p.n, m * p.n, is_one_product ? 1 : p.batch.size());
}

}  // namespace

Product::Product(const Node& node, const Sizes& sizes)
    : dtype(node.type.dtype),
      flip_x(node.attrs.flag("transpose_x")),
      flip_y(node.attrs.flag("transpose_y")),
      strong(node.attrs.flag("strong")),
      shares_y(node.args[1].rank() == 2),
      batch(sizes(node.type.shape.head(node.type.shape.rank() - 2))),
      m(sizes(node.type.shape[batch.rank()])),
      k(sizes(node.args[0].shape().tail(2)[flip_x ? 0 : 1])),
      n(sizes(node.type.shape.back())) {}

bool goes_to_cublas(const Value& value, const SizeRules& sizes) {
  constexpr std::int64_t long_sum = 256, large_factor = 1024, many_terms = 1 << 22;
  if (value.node->op.name() != "dense_product" || value.node.shape().size() == 0) return false;
  const Product p(*value.node.node(), {});
  const std::int64_t k = sizes.bound({p.k});
  return k >= long_sum ||
         (sizes.bound({p.k, p.n}) >= large_factor && sizes.bound(value.node.shape()) >= many_terms / k);
}

Multiplier::Multiplier(const Gpu& gpu, Handle stream)
    : workspace_(gpu.allocate(workspace_bytes)), handle_(borrow_handle(gpu)) {
  check_cublas(cublas().set_stream(handle_.get(), stream), "take a stream");
  check_cublas(cublas().set_workspace(handle_.get(), workspace_.get(), workspace_bytes), "take a workspace");
}

void Multiplier::start(const Product& product) const {
  check_cublas(product.dtype == DType::float32
                   ? multiply<float>(cublas().multiply_float32, handle_.get(), product)
                   : multiply<double>(cublas().multiply_float64, handle_.get(), product),
               "multiply matrices");
}

}  // namespace variate::cuda
