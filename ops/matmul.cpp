#include "variate/ops/matmul.h"

#include <Eigen/Core>

#include "variate/core/fail.h"
#include "variate/ops/arithmetic.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/builtins.h"
#include "variate/ops/kinds.h"
#include "variate/ops/promotion.h"
#include "variate/ops/reductions.h"
#include "variate/ops/shapes.h"
#include "variate/ops/views.h"

namespace variate {
namespace {

constexpr auto product_attrs = "transpose_x transpose_y strong";

/// A product of an m by k and a k by n matrix, each of which may be stored transposed.
struct Factors {
  Factors(Types args, const Attrs& attrs)
      : flip_x(attrs.flag("transpose_x")), flip_y(attrs.flag("transpose_y")), strong(attrs.flag("strong")) {
    const Shape &x = args[0].shape, &y = args[1].shape;
    if (x.rank() < 2 || y.rank() < 2) fail("shapes {} and {} are not both matrices", x, y);
    m = x[x.rank() - (flip_x ? 1 : 2)];
    k = x[x.rank() - (flip_x ? 2 : 1)];
    n = y[y.rank() - (flip_y ? 2 : 1)];
    const std::int64_t other = y[y.rank() - (flip_y ? 1 : 2)];
    if (!may_equal(k, other)) fail("the inner dimensions differ: {} on the left, {} on the right", k, other);
    batch = broadcast(x.head(x.rank() - 2), y.head(y.rank() - 2));
    shares_y = y.rank() == 2;
  }
  /// With one y for all, every row of x is a product of its own.
  bool by_rows() const { return shares_y && !flip_x; }

  bool flip_x, flip_y, strong, shares_y;
  std::int64_t m, k, n;
  Shape batch;
};

Type product_type(Types args, const Attrs& attrs) {
  const Factors f(args, attrs);
  return {args[0].dtype, f.batch + Shape{f.m, f.n}, args[0].weak && args[1].weak};
}

template <class T>
void multiply_matrices(const Factors& f, std::int64_t m, const T* x_data, const T* y_data, T* out_data) {
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  Eigen::Map<Matrix> out(out_data, m, f.n);
  const auto with_factor = [](const T* data, std::int64_t rows, std::int64_t columns, bool flip, auto use) {
    if (flip) return use(Eigen::Map<const Matrix>(data, columns, rows).transpose());
    return use(Eigen::Map<const Matrix>(data, rows, columns));
  };
  with_factor(x_data, m, f.k, f.flip_x, [&](const auto& x) {
    with_factor(y_data, f.k, f.n, f.flip_y, [&](const auto& y) {
      // Eigen packs its factors on the stack while they are this small, and on the heap past that.
      constexpr std::int64_t tile = 128;
      out.setZero();
      for (std::int64_t i = 0; i < m; i += tile) {
        for (std::int64_t j = 0; j < f.n; j += tile) {
          for (std::int64_t l = 0; l < f.k; l += tile) {
            const std::int64_t rows = std::min(tile, m - i), columns = std::min(tile, f.n - j),
                               depth = std::min(tile, f.k - l);
            out.block(i, j, rows, columns).noalias() +=
                x.block(i, l, rows, depth) * y.block(l, j, depth, columns);
          }
        }
      }
      for (std::int64_t at = 0; f.strong && at < m * f.n; ++at) {
        if (!std::isnan(out_data[at])) continue;
        out_data[at] = 0;
        for (std::int64_t l = 0; l < f.k; ++l) {
          const T a = x(at / f.n, l), b = y(l, at % f.n);
          if (a != 0 && b != 0) out_data[at] += a * b;
        }
      }
    });
  });
}

/// What the back end runs: x has the result's batch, and y has it too or is one matrix.
struct DenseProduct : RowsOp {
  DenseProduct() : RowsOp({"dense_product", "x y", product_attrs}) {}
  Type infer(Types args, const Attrs& attrs) const override { return product_type(args, attrs); }
  int row_rank(Types args, const Shape& result, const Attrs& attrs) const override {
    return result.rank() - (Factors(args, attrs).by_rows() ? 1 : 2);
  }
  bool splits(Types args, const Attrs& /*attrs*/, std::size_t arg) const override {
    return arg == 0 || args[1].shape.rank() > 2;
  }
  std::int64_t cost(Types args, const Attrs& attrs) const override { return 4 + Factors(args, attrs).k; }
  std::int64_t preferred_rows(Types args, const Attrs& attrs) const override {
    return Factors(args, attrs).by_rows() ? 64 : 1;
  }
  Kernel kernel(Types args, const Type& result, const Attrs& attrs) const override {
    const Factors f(args, attrs);
    return result.dtype == DType::float32 ? kernel_for<float>(f) : kernel_for<double>(f);
  }
  template <class T>
  static Kernel kernel_for(const Factors& f) {
    return [f](const Rows& rows) {
      const T *x = reinterpret_cast<const T*>(rows.args[0]), *y = reinterpret_cast<const T*>(rows.args[1]);
      T* out = reinterpret_cast<T*>(rows.out);
      const std::int64_t m = f.by_rows() ? rows.count : f.m, products = f.by_rows() ? 1 : rows.count;
      for (std::int64_t i = 0; i < products; ++i) {
        multiply_matrices(f, m, x + i * m * f.k, f.shares_y ? y : y + i * f.k * f.n, out + i * m * f.n);
      }
      return rows.count;
    };
  }
};

struct MatrixProduct : Op {
  MatrixProduct() : Op({"matrix_product", "x y", product_attrs}, Kind::lowered) {}
  void prepare(Exprs& args, Attrs& attrs) const override {
    convert_all(args, attrs.flag("strong") ? common_real_type(args) : common_number_type(args));
  }
  Type infer(Types args, const Attrs& attrs) const override { return product_type(args, attrs); }

  Exprs grad(const Backward& b) const override {
    const Expr &x = b.arg(0), &y = b.arg(1), &g = b.g();
    const Factors f(arg_types(*b.y.node()), b.y->attrs);
    return {
        sum_like(f.flip_x ? strong_matmul(y, g, f.flip_y, true) : strong_matmul(g, y, false, !f.flip_y), x),
        sum_like(f.flip_y ? strong_matmul(g, x, true, f.flip_x) : strong_matmul(x, g, !f.flip_x, false), y)};
  }

  Expr lower(const Expr& node) const override {
    const Expr &x = node->args[0], &y = node->args[1];
    const Factors f(arg_types(*node.node()), node->attrs);
    // Products with a vector are sums of products, which fuse with their neighbours and read the matrix once.
    if (f.m == 1 || f.n == 1 || f.k == 1 || !is_float(node.dtype())) return as_sum(f, x, y, node.shape());
    const auto batched = [&](const Expr& z) { return broadcast_like(z, shape_only(f.batch + Shape{1, 1})); };
    return build<DenseProduct>({batched(x), f.shares_y ? y : batched(y)}, node->attrs);
  }

  static Expr as_sum(const Factors& f, const Expr& x, const Expr& y, const Shape& shape) {
    const auto times = f.strong ? strong_multiply : multiply;
    const auto as = [](const Expr& z, bool flip) { return flip ? matrix_transpose(z) : z; };
    // The matrix is read as it is stored, and the vector is turned to lie along its inner dimension.
    const auto with_vector = [&](const Expr& matrix, const Expr& vector, bool along_rows) {
      const Shape turned =
          vector.shape().head(vector.rank() - 2) + (along_rows ? Shape{1, f.k} : Shape{f.k, 1});
      return reshape_like(sum(times(matrix, reshape_like(vector, shape_only(turned))), along_rows ? -1 : -2),
                          shape_only(shape));
    };
    if (f.n == 1) return with_vector(x, y, !f.flip_x);
    if (f.m == 1) return with_vector(y, x, f.flip_y);
    return sum(times(unsqueeze(as(x, f.flip_x), -1), unsqueeze(as(y, f.flip_y), -3)), -2);
  }
};

Expr product(const Expr& x, const Expr& y, bool transpose_x, bool transpose_y, bool strong) {
  if (x.rank() == 0 || y.rank() == 0) fail("matmul: shapes {} and {} include a scalar", x.shape(), y.shape());
  const bool row = x.rank() == 1, column = y.rank() == 1;
  const Attrs attrs{
      {"transpose_x", transpose_x && !row}, {"transpose_y", transpose_y && !column}, {"strong", strong}};
  Expr z = build<MatrixProduct>({row ? unsqueeze(x, 0) : x, column ? unsqueeze(y, 1) : y}, attrs);
  if (row) z = squeeze(z, -2);
  return column ? squeeze(z, -1) : z;
}

}  // namespace

Expr matmul(const Expr& x, const Expr& y, bool transpose_x, bool transpose_y) {
  return product(x, y, transpose_x, transpose_y, false);
}

Expr strong_matmul(const Expr& x, const Expr& y, bool transpose_x, bool transpose_y) {
  return product(x, y, transpose_x, transpose_y, true);
}

void register_matmul(Registry& registry) {
  registry.add<MatrixProduct>();
  registry.add({"matmul", "x y", "transpose_x transpose_y"}, [](const Exprs& x, const Attrs& a) {
    return matmul(x[0], x[1], a.flag("transpose_x"), a.flag("transpose_y"));
  });
}

}  // namespace variate
