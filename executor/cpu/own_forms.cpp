#include "variate/executor/cpu/own_forms.h"

#include "variate/core/primitives.h"
#include "variate/executor/plan.h"
#include "variate/ops/arithmetic_ops.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/kinds.h"
#include "variate/ops/matmul.h"
#include "variate/ops/matrix_kernels.h"
#include "variate/ops/shapes.h"

namespace variate::cpu {
namespace {

/// With no more terms than this, a product's sums need no wide totals, and its factors are cheap to store.
constexpr std::int64_t few_rows = 256;

/// xᵀ y, where all but the last axis of each are the rows.
struct ProductOverRows : RowsOp {
  ProductOverRows() : RowsOp({"product_over_rows", "x y", "strong"}) {}
  Type infer(Types args, const Attrs& /*attrs*/) const override {
    return {args[0].dtype, {args[0].shape.back(), args[1].shape.back()}};
  }
  bool sums_rows() const override { return true; }
  int row_rank(Types args, const Shape& /*result*/, const Attrs& /*attrs*/) const override {
    return args[0].shape.rank() - 1;
  }
  std::int64_t cost(Types args, const Attrs& /*attrs*/) const override {
    return 1 + args[1].shape.back() / 2;
  }
  std::int64_t preferred_rows(Types args, const Attrs& /*attrs*/) const override {
    return args[1].shape.back() == 1 ? 8 : 48;
  }
  Kernel kernel(Types /*args*/, const Type& result, const Attrs& attrs) const override {
    const auto make = result.dtype == DType::float32 ? kernel_for<float> : kernel_for<double>;
    return make(result.shape[0], result.shape[1], attrs.flag("strong"));
  }
  template <class T>
  static Kernel kernel_for(std::int64_t m, std::int64_t n, bool strong) {
    return [=](const Rows& rows) {
      const auto factor = [&](int arg, std::int64_t width) {
        return kernels::MatrixView<const T>::dense(reinterpret_cast<const T*>(rows.args[arg]), rows.count,
                                                   width);
      };
      rows.products->of<T>().add_to_totals(reinterpret_cast<double*>(rows.out),
                                           {factor(0, m).transposed(), factor(1, n), strong});
      return rows.count;
    };
  }
};

Expr reshaped(const Expr& x, const Shape& shape) {
  return x.shape() == shape ? x : reshape_like(x, shape_only(shape));
}

/// The form of a sum of products along the last axis of `matrix`, or along all others, if `vector` is
/// broadcast the other way. Undefined if not.
Expr with_vector(const Expr& sum, const Expr& matrix, const Expr& vector, bool strong) {
  const Shape &shape = sum->args[0].shape(), dims = shape.squeezed();
  if (dims.rank() < 2 || dims.back() > max_row_elements || dims.size() == 0) return {};
  if (matrix.shape().squeezed() != dims || vector.shape().squeezed() == dims || vector.shape().size() == 1)
    return {};

  const Shape summed =
      static_cast<const StridedOp&>(sum->op).layout(arg_types(*sum.node()), sum.shape(), sum->attrs).strides;
  const Shape weights = broadcast_strides(vector.shape(), shape.rank());
  bool along_last = true, along_others = true;
  for (int axis = 0, seen = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    const bool is_last = ++seen == dims.rank(), is_summed = summed[axis] == 0;
    if (is_summed != (weights[axis] != 0)) return {};
    (is_summed == is_last ? along_others : along_last) = false;
  }

  const Shape rows = dims.head(dims.rank() - 1);
  const Expr x = reshaped(matrix, dims);
  if (along_last) return dense_product(x, reshaped(vector, {dims.back(), 1}), false, false, strong);
  if (!along_others) return {};
  // A strong product is a gradient's, and so mostly follows one over the same rows, whose loop it can join.
  if (rows.size() > few_rows || dims.size() > (strong ? small_elements : max_row_elements))
    return build<ProductOverRows>({x, reshaped(vector, rows + Shape{1})}, {{"strong", strong}});
  return rows.rank() == 1 ? dense_product(reshaped(vector, {1, rows[0]}), x, false, false, strong) : Expr();
}

Expr sum_form(const Expr& sum) {
  const Expr& terms = sum->args[0];
  if (static_cast<const StridedOp&>(sum->op).combine != Combine::sum || sum->args.size() > 1) return {};
  const bool strong = terms->op.name() == op::StrongMultiply::name;
  if (!strong && terms->op.name() != op::Multiply::name) return {};
  const Expr form = with_vector(sum, terms->args[0], terms->args[1], strong);
  return form.defined() ? form : with_vector(sum, terms->args[1], terms->args[0], strong);
}

Expr product_form(const Expr& product) {
  const Attrs& attrs = product->attrs;
  if (product.rank() != 2 || !attrs.flag("transpose_x") || attrs.flag("transpose_y")) return {};
  const bool is_tall = product->args[0].shape()[0] > small_elements;
  if (!is_tall || product.shape().size() == 0 || product.shape().size() > max_row_elements / 2) return {};
  return build<ProductOverRows>(product->args, {{"strong", attrs.flag("strong")}});
}

}  // namespace

Expr own_form(const Expr& node) {
  const Kind kind = node->op.kind;
  if ((kind != Kind::accumulate && kind != Kind::rows) || !is_float(node.dtype())) return {};
  const Expr form = kind == Kind::accumulate ? sum_form(node)
                    : is_dense_product(node) ? product_form(node)
                                             : Expr();
  return form.defined() ? reshaped(form, node.shape()) : form;
}

}  // namespace variate::cpu
