#include "variate/ops/matmul.h"

#include "variate/core/fail.h"
#include "variate/ops/arithmetic.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/builtins.h"
#include "variate/ops/kinds.h"
#include "variate/ops/matrix_kernels.h"
#include "variate/ops/promotion.h"
#include "variate/ops/reductions.h"
#include "variate/ops/shapes.h"
#include "variate/ops/views.h"

namespace variate {
namespace {

using kernels::MatrixView;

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
  bool by_rows() const { return shares_y && (!flip_x || batch.empty()); }

  bool flip_x, flip_y, strong, shares_y;
  std::int64_t m, k, n;
  Shape batch;
};

Type product_type(Types args, const Attrs& attrs) {
  const Factors f(args, attrs);
  return {args[0].dtype, f.batch + Shape{f.m, f.n}, args[0].weak && args[1].weak};
}

template <class T>
void multiply_rows(const Factors& f, const RowsOp::Rows& rows) {
  const auto factor = [&](int arg, std::int64_t height, std::int64_t width, bool flip) {
    const T* data = reinterpret_cast<const T*>(rows.args[arg]);
    return MatrixView<const T>::dense(data, flip ? width : height, flip ? height : width).transposed(flip);
  };
  MatrixView<const T> x = factor(0, f.m, f.k, f.flip_x);
  if (f.by_rows()) x = x.block(f.flip_x ? rows.first : 0, 0, rows.count, f.k);
  rows.products->of<T>().multiply(reinterpret_cast<T*>(rows.out),
                                  {x, factor(1, f.k, f.n, f.flip_y), f.strong}, f.by_rows() ? 1 : rows.count,
                                  f.shares_y);
}

/// What the back end runs: x has the result's batch, and y has it too or is one matrix.
struct DenseProduct : RowsOp {
  DenseProduct() : RowsOp({"dense_product", "x y", product_attrs}) {}
  Type infer(Types args, const Attrs& attrs) const override { return product_type(args, attrs); }
  int row_rank(Types args, const Shape& result, const Attrs& attrs) const override {
    return result.rank() - (Factors(args, attrs).by_rows() ? 1 : 2);
  }
  bool splits(Types args, const Attrs& attrs, std::size_t arg) const override {
    return args[arg].shape.rank() > 2 || (arg == 0 && !attrs.flag("transpose_x"));
  }
  std::optional<std::vector<int>> axes_along(Types args, const Shape& result, const Attrs& attrs,
                                             int axis) const override {
    const std::vector<int> inner = summed_axes(args, attrs);
    const auto other = [&](int arg) { return 2 * args[arg].shape.rank() - 3 - inner[arg]; };
    if (axis == result.rank() - 2) return std::vector{other(0), -1};
    if (axis == result.rank() - 1) return std::vector{-1, other(1)};
    return RowsOp::axes_along(args, result, attrs, axis);
  }
  std::vector<int> summed_axes(Types args, const Attrs& attrs) const override {
    const Factors f(args, attrs);
    return {args[0].shape.rank() - (f.flip_x ? 2 : 1), args[1].shape.rank() - (f.flip_y ? 1 : 2)};
  }
  std::int64_t cost(Types args, const Attrs& attrs) const override {
    const Factors f(args, attrs);
    return 2 + (f.n == 1 ? f.k : f.k / 2);
  }
  std::int64_t preferred_rows(Types args, const Attrs& attrs) const override {
    const Factors f(args, attrs);
    if (!f.by_rows()) return 1;
    // Each call copies y into panels. For a large y that takes many rows to repay, as far as threads allow.
    if (f.k * f.n >= 4096 && f.n > 1) return std::clamp<std::int64_t>(f.batch.size() * f.m / 4, 32, 128);
    return f.n == 1 ? 8 : 48;
  }
  Kernel kernel(Types args, const Type& result, const Attrs& attrs) const override {
    const auto multiply = result.dtype == DType::float32 ? multiply_rows<float> : multiply_rows<double>;
    return [multiply, f = Factors(args, attrs)](const Rows& rows) {
      multiply(f, rows);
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
    const Expr x_slope = f.flip_y
                             ? sum_like(f.flip_x ? strong_matmul(y, g, true, true) : strong_matmul(g, y), x)
                         : f.flip_x ? sum_outer_like(y, g, x)
                                    : sum_outer_like(g, y, x);
    // A batch of short matrices is taken as one, or its products would each be as large as y and do little.
    const bool folds =
        f.by_rows() && x.rank() > 2 && f.m != dynamic && f.m <= kernels::small_size && f.k > 1 && f.n > 1;
    const Expr xs = folds ? reshape(x, {dynamic, f.k}) : x, gs = folds ? reshape(g, {dynamic, f.n}) : g;
    return {x_slope, sum_like(f.flip_y ? strong_matmul(gs, xs, true, f.flip_x)
                                       : strong_matmul(xs, gs, !f.flip_x, false),
                              y)};
  }

  Expr lower(const Expr& node) const override {
    const Expr &x = node->args[0], &y = node->args[1];
    const Factors f(arg_types(*node.node()), node->attrs);
    if (x.rank() == 2 && f.n == 1 && f.batch.size() > 1 && f.m > 1 && f.k > 1 && is_float(node.dtype())) {
      // One matrix times many columns is those columns, as rows, times its transpose.
      const Expr rows = reshape_like(y, shape_only(f.batch + Shape{f.k}));
      const Expr z = dense_product(rows, x, false, !f.flip_x, f.strong);
      return reshape_like(z, shape_only(node.shape()));
    }
    // Products with a vector are sums of products, which fuse with their neighbours and read the matrix once.
    // Many small matrices are the exception: their rows are too short for that.
    const bool are_small = f.batch.size() > 1 && std::max(f.m, f.k) <= kernels::small_size;
    const bool is_one_row = f.m == 1 && (!f.by_rows() || f.batch.size() == 1 || f.n == 1);
    if (is_one_row || (f.n == 1 && !are_small) || f.k == 1 || !is_float(node.dtype()))
      return as_sum(f, x, y, node.shape());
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

Expr matmul(const Expr& x, const Expr& y, bool transpose_x, bool transpose_y, Caller caller) {
  const CallerScope scope(caller);
  return product(x, y, transpose_x, transpose_y, false);
}

Expr strong_matmul(const Expr& x, const Expr& y, bool transpose_x, bool transpose_y) {
  return product(x, y, transpose_x, transpose_y, true);
}

Expr sum_outer_like(const Expr& x, const Expr& y, const Expr& like) {
  const bool are_columns = like.rank() == 2 && x.rank() > 2 && x.shape().back() == 1 && x.rank() == y.rank();
  // The last axis of the batch then serves as the inner dimension, and no outer product is formed.
  return sum_like(
      are_columns ? strong_matmul(squeeze(x, -1), squeeze(y, -1), true) : strong_matmul(x, y, false, true),
      like);
}

Expr dense_product(const Expr& x, const Expr& y, bool transpose_x, bool transpose_y, bool strong) {
  return build<DenseProduct>(
      {x, y}, {{"transpose_x", transpose_x}, {"transpose_y", transpose_y}, {"strong", strong}});
}

bool is_dense_product(const Expr& x) { return &x->op == &instance<DenseProduct>(); }

void register_matmul(Registry& registry) {
  registry.add<MatrixProduct>();
  registry.add({"matmul", "x y", "transpose_x transpose_y"}, [](const Exprs& x, const Attrs& a) {
    return matmul(x[0], x[1], a.flag("transpose_x"), a.flag("transpose_y"));
  });
}

}  // namespace variate
