#include "variate/ops/triangular.h"

#include <cmath>

#include "variate/core/fail.h"
#include "variate/ops/arithmetic.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/builtins.h"
#include "variate/ops/kinds.h"
#include "variate/ops/logic.h"
#include "variate/ops/matmul.h"
#include "variate/ops/matrix_kernels.h"
#include "variate/ops/promotion.h"
#include "variate/ops/shapes.h"
#include "variate/ops/views.h"

namespace variate {
namespace {

using kernels::lanes;
using kernels::MatrixView;

Shape batch_of(const Shape& matrices) { return matrices.head(matrices.rank() - 2); }

void expect_matrices(std::string_view name, const Shape& shape) {
  if (shape.rank() < 2) fail("{} has shape {}, expected matrices", name, shape);
}

std::int64_t square_size(const Shape& x) {
  if (x.rank() < 2 || !may_equal(x.back(), x[x.rank() - 2]))
    fail("x has shape {}, expected square matrices", x);
  return std::max(x.back(), x[x.rank() - 2]);
}

/// Column less row, for one of the matrices of `like`.
Expr height_above_diagonal(const Expr& like) {
  expect_matrices("x", like.shape());
  return iota(like, -1) - unsqueeze(iota(like, -2), -1);
}

/// Finds the matrix of an argument that belongs to each member of the result's batch.
class Members {
 public:
  Members(const Shape& matrices, const Shape& batch)
      : size_(matrices.from(matrices.rank() - 2).size()),
        is_split_(batch_of(matrices).squeezed() == batch.squeezed()),
        is_shared_(batch_of(matrices).size() == 1),
        batch_(batch),
        strides_(broadcast_strides(batch_of(matrices), batch.rank())) {}

  bool is_split() const { return is_split_; }
  bool is_shared() const { return is_shared_; }
  std::int64_t offset(const RowsOp::Rows& rows, std::int64_t row) const {
    if (is_split_) return row * size_;
    std::int64_t member = 0;
    for (std::int64_t axis = batch_.rank() - 1, rest = rows.first + row; axis >= 0; rest /= batch_[axis--])
      member += rest % batch_[axis] * strides_[axis];
    return member * size_;
  }

 private:
  std::int64_t size_;
  bool is_split_, is_shared_;
  Shape batch_, strides_;
};

struct SolveMode {
  static SolveMode of(const Attrs& attrs) {
    return {attrs.flag("upper", true), attrs.flag("transpose"), attrs.flag("unitriangular"),
            attrs.flag("strong")};
  }
  bool upper, transpose, unit;
  /// For a gradient rule: a term with a factor of 0 is 0, even against infinity or NaN.
  bool strong;
};

Expr solve(const Expr& x, const Expr& y, const SolveMode& mode);

template <class T>
struct SolveKernel {
  std::int64_t operator()(const RowsOp::Rows& rows) const {
    const kernels::Triangle<T> a{
        MatrixView<const T>::dense(reinterpret_cast<const T*>(rows.args[0]), n, n).transposed(mode.transpose),
        mode.upper != mode.transpose, mode.unit};
    const auto system = [&](std::int64_t row) {
      return kernels::Triangle<T>{a.matrix.shifted(x.offset(rows, row)), a.upper, a.unit};
    };
    const auto out = MatrixView<T>::dense(reinterpret_cast<T*>(rows.out), n, k);
    const std::int64_t size = n * k;
    const auto copy_y = [&](std::int64_t row, std::int64_t count) {
      std::copy_n(reinterpret_cast<const T*>(rows.args[1]) + y.offset(rows, row), count * size,
                  out.data + row * size);
    };

    const std::int64_t run = y.is_split() ? rows.count : 1;
    for (std::int64_t row = 0; row < rows.count; row += run) copy_y(row, run);
    if (x.is_shared() && k == 1) {
      kernels::solve(*rows.products, a, MatrixView<T>::dense(out.data, rows.count, n).transposed());
    } else if (n <= kernels::small_size && k <= rows.count && k <= kernels::small_size) {
      for (std::int64_t first = 0; first < rows.count; first += lanes) {
        kernels::LaneOffsets a_at, out_at;
        for (std::int64_t lane = 0; lane < lanes; ++lane) {
          const std::int64_t row = std::min(first + lane, rows.count - 1);
          a_at[lane] = x.offset(rows, row);
          out_at[lane] = row * size;
        }
        kernels::solve_lanes(a, a_at, out, out_at);
      }
    } else {
      for (std::int64_t row = 0; row < rows.count; ++row)
        kernels::solve(*rows.products, system(row), out.shifted(row * size));
    }

    // A NaN spreads to the end of its column, so the row that is solved last shows them all.
    for (std::int64_t row = 0; mode.strong && row < rows.count; ++row) {
      const T* last = &out.shifted(row * size)(a.upper ? 0 : n - 1, 0);
      if (std::none_of(last, last + k, [](T value) { return std::isnan(value); })) continue;
      copy_y(row, 1);
      kernels::solve_strongly(system(row), out.shifted(row * size));
    }
    return rows.count;
  }

  Members x, y;
  SolveMode mode;
  std::int64_t n, k;
};

struct TriangularSolve : RowsOp {
  TriangularSolve() : RowsOp({"triangular_solve", "x y", "upper transpose unitriangular strong"}) {}
  void prepare(Exprs& args, Attrs& /*attrs*/) const override { convert_all(args, common_real_type(args)); }
  Type infer(Types args, const Attrs& attrs) const override {
    SolveMode::of(attrs);
    const Shape &x = args[0].shape, &y = args[1].shape;
    const std::int64_t n = square_size(x);
    expect_matrices("y", y);
    if (!may_equal(n, y[y.rank() - 2])) fail("x has {} rows and y has {}", n, y[y.rank() - 2]);
    const Shape matrix{std::max(n, y[y.rank() - 2]), y.back()};
    return {args[0].dtype, broadcast(batch_of(x), batch_of(y)) + matrix, args[0].weak && args[1].weak};
  }
  Exprs grad(const Backward& b) const override {
    const Expr& x = b.arg(0);
    const SolveMode mode = SolveMode::of(b.y->attrs);
    const Expr slope = solve(x, b.g(), {mode.upper, !mode.transpose, mode.unit, true});
    const Expr whole = -(mode.transpose ? sum_outer_like(b.y, slope, x) : sum_outer_like(slope, b.y, x));
    const int gap = mode.unit ? 1 : 0;
    return {mode.upper ? triu(whole, gap) : tril(whole, -gap), sum_like(slope, b.arg(1))};
  }

  int row_rank(Types /*args*/, const Shape& result, const Attrs& /*attrs*/) const override {
    return result.rank() - 2;
  }
  bool splits(Types args, const Attrs& attrs, std::size_t arg) const override {
    return Members(args[arg].shape, batch_of(infer(args, attrs).shape)).is_split();
  }
  std::int64_t cost(Types args, const Attrs& /*attrs*/) const override {
    return 16 + 2 * args[0].shape.back();
  }
  std::int64_t preferred_rows(Types args, const Attrs& /*attrs*/) const override {
    const Shape& x = args[0].shape;
    if (batch_of(x).size() == 1 && args[1].shape.back() == 1) return 8 * lanes;
    return x.back() <= kernels::small_size ? lanes : 1;
  }
  Kernel kernel(Types args, const Type& result, const Attrs& attrs) const override {
    const Members x(args[0].shape, batch_of(result.shape)), y(args[1].shape, batch_of(result.shape));
    const std::int64_t n = args[0].shape.back(), k = result.shape.back();
    if (result.dtype == DType::float32) return SolveKernel<float>{x, y, SolveMode::of(attrs), n, k};
    return SolveKernel<double>{x, y, SolveMode::of(attrs), n, k};
  }
};

Expr solve(const Expr& x, const Expr& y, const SolveMode& mode) {
  return build<TriangularSolve>({x, y}, {{"upper", mode.upper},
                                         {"transpose", mode.transpose},
                                         {"unitriangular", mode.unit},
                                         {"strong", mode.strong}});
}

struct CholeskyFactor : RowsOp {
  CholeskyFactor() : RowsOp({"cholesky_factor", "x", "or_nan"}) {}
  void prepare(Exprs& args, Attrs& /*attrs*/) const override { args[0] = as_real(args[0]); }
  Type infer(Types args, const Attrs& attrs) const override {
    attrs.flag("or_nan");
    const std::int64_t n = square_size(args[0].shape);
    return {args[0].dtype, batch_of(args[0].shape) + Shape{n, n}, args[0].weak};
  }
  /// The symmetric part of L⁻ᵀ Φ(Lᵀ g) L⁻¹, where Φ keeps the lower triangle and halves the diagonal.
  Exprs grad(const Backward& b) const override {
    const Expr inner = strong_matmul(b.y, b.g(), true),
               phi = where(diagonal_mask(b.y), inner / 2, tril(inner));
    const SolveMode back{.upper = false, .transpose = true, .unit = false, .strong = true};
    const Expr slope = solve(b.y, matrix_transpose(solve(b.y, phi, back)), back);
    return {(slope + matrix_transpose(slope)) / 2};
  }

  int row_rank(Types /*args*/, const Shape& result, const Attrs& /*attrs*/) const override {
    return result.rank() - 2;
  }
  std::int64_t cost(Types args, const Attrs& /*attrs*/) const override { return 16 + args[0].shape.back(); }
  std::int64_t preferred_rows(Types args, const Attrs& /*attrs*/) const override {
    return args[0].shape.back() <= kernels::small_factorization ? lanes : 1;
  }
  Kernel kernel(Types /*args*/, const Type& result, const Attrs& attrs) const override {
    const auto make = result.dtype == DType::float32 ? kernel_for<float> : kernel_for<double>;
    return make(result.shape.back(), attrs.flag("or_nan"));
  }
  template <class T>
  static Kernel kernel_for(std::int64_t n, bool or_nan) {
    return [=](const Rows& rows) {
      T* out = reinterpret_cast<T*>(rows.out);
      std::copy_n(reinterpret_cast<const T*>(rows.args[0]), rows.count * n * n, out);
      kernels::factorize(*rows.products, out, n, rows.count);
      for (std::int64_t row = 0; !or_nan && row < rows.count; ++row) {
        if (std::isnan(out[(row + 1) * n * n - 1])) return row;
      }
      return rows.count;
    };
  }
  std::string describe_fault(const Shape& row) const override {
    return fmt::format("cholesky: x{} is not positive definite", row.empty() ? "" : to_string(row));
  }
};

}  // namespace

Expr cholesky(const Expr& x, bool upper, Caller caller) {
  const CallerScope scope(caller);
  at_place("cholesky", [&] { square_size(x.shape()); });
  return upper ? matrix_transpose(cholesky(matrix_transpose(x))) : build<CholeskyFactor>({x});
}

Expr cholesky_or_nan(const Expr& x) { return build<CholeskyFactor>({x}, {{"or_nan", true}}); }

Expr triangular_solve(const Expr& x, const Expr& y, bool upper, bool transpose, bool unitriangular,
                      Caller caller) {
  const CallerScope scope(caller);
  return solve(x, y, {upper, transpose, unitriangular, false});
}

Expr tril(const Expr& x, std::int64_t diagonal) {
  return at_place("tril", [&] { return where(height_above_diagonal(x) <= diagonal, x, 0); });
}

Expr triu(const Expr& x, std::int64_t diagonal) {
  return at_place("triu", [&] { return where(height_above_diagonal(x) >= diagonal, x, 0); });
}

Expr diagonal_mask(const Expr& like) { return height_above_diagonal(like) == 0; }

void register_triangular(Registry& registry) {
  registry.add<CholeskyFactor, TriangularSolve>();
  registry.add({"cholesky", "x", "upper"},
               [](const Exprs& x, const Attrs& a) { return cholesky(x[0], a.flag("upper")); });
  registry.add({"tril", "x", "diagonal"},
               [](const Exprs& x, const Attrs& a) { return tril(x[0], a.integer("diagonal", 0)); });
  registry.add({"triu", "x", "diagonal"},
               [](const Exprs& x, const Attrs& a) { return triu(x[0], a.integer("diagonal", 0)); });
}

}  // namespace variate
