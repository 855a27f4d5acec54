#include "variate/ops/kinds.h"
#include "variate/ops/matrix_kernels.h"

namespace variate::kernels {
namespace {

template <class T, class Use>
void for_each_entry(const Product<T>& product, Use use) {
  for (std::int64_t i = 0; i < product.x.rows; ++i) {
    for (std::int64_t j = 0; j < product.y.columns; ++j) use(i, j, product.entry(i, j));
  }
}

template <class T>
void multiply(T* out, const Product<T>& first, std::int64_t count, bool shares_y) {
  for (Product<T> product = first; count > 0; --count) {
    for_each_entry(product, [&](std::int64_t /*i*/, std::int64_t /*j*/, double entry) { *out++ = entry; });
    product.x.data += product.x.rows * product.x.columns;
    product.y.data += shares_y ? 0 : product.y.rows * product.y.columns;
  }
}

template <class T>
void subtract(const MatrixView<T>& out, const Product<T>& product) {
  for_each_entry(product, [&](std::int64_t i, std::int64_t j, double entry) { out(i, j) -= entry; });
}

template <class T>
void add_to_totals(double* totals, const Product<T>& product) {
  for_each_entry(product, [&](std::int64_t /*i*/, std::int64_t /*j*/, double entry) { *totals++ += entry; });
}

}  // namespace

constinit const Products plain_products{{multiply<float>, subtract<float>, add_to_totals<float>},
                                        {multiply<double>, subtract<double>, add_to_totals<double>}};

}  // namespace variate::kernels
