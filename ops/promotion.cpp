#include "variate/ops/promotion.h"

#include "variate/core/fail.h"
#include "variate/ops/builtins.h"
#include "variate/ops/cast_ops.h"
#include "variate/ops/define_elementwise.h"

namespace variate {
namespace {

constexpr auto weak_real = [] { return Type{DType::float64, {}, true}; };

bool is_whole_literal(const Expr& x) {
  const Tensor* value = constant_value(x);
  return x.type().weak && value != nullptr && is_integer(value->dtype());
}

}  // namespace

Type common_type(std::span<const Expr> values) {
  std::optional<DType> real, whole;
  bool has_weak_real = false, has_whole_literal = false;
  for (const Expr& value : values) {
    const DType dtype = value.dtype();
    if (value.type().weak) {
      (is_whole_literal(value) ? has_whole_literal : has_weak_real) = true;
    } else if (is_float(dtype)) {
      if (real && *real != dtype) fail("{} meets {}; convert one of them with cast", *real, dtype);
      real = dtype;
    } else if (!whole || size_of(dtype) > size_of(*whole)) {
      whole = dtype;
    }
  }
  if (real) return {*real};
  if (!whole || has_weak_real) return weak_real();
  return {whole == DType::boolean && has_whole_literal ? DType::int64 : *whole};
}

Type common_number_type(std::span<const Expr> values) {
  const Type type = common_type(values);
  return type.dtype == DType::boolean ? Type{DType::int64} : type;
}

Type common_real_type(std::span<const Expr> values) {
  const Type type = common_type(values);
  return is_float(type.dtype) ? type : weak_real();
}

Expr convert(const Expr& x, const Type& type) {
  if (x.dtype() == type.dtype) return x;
  if (type.weak) return build<ElementwiseOf<op::Cast<double>>>({x}, {{"weak", true}});
  if (is_integer(type.dtype) && is_whole_literal(x)) return constant_value(x)->to(type.dtype);
  return cast(x, type.dtype);
}

void convert_all(std::span<Expr> values, const Type& type) {
  for (Expr& value : values) value = convert(value, type);
}

Expr as_real(const Expr& x) { return convert(x, common_real_type({&x, 1})); }

Expr as_summand(const Expr& x) { return is_float(x.dtype()) ? x : cast(x, DType::int64); }

Expr as_index(const Expr& x) {
  if (!is_integer(x.dtype()) && !is_whole_literal(x))
    fail("the index is {}, expected int32 or int64", x.dtype());
  return convert(x, {DType::int64});
}

Expr cast(const Expr& x, DType dtype) {
  if (x.dtype() == dtype && !x.type().weak) return x;
  if (is_integer(dtype) && is_whole_literal(x)) return convert(x, {dtype});
  return with_type(dtype, [&]<class T>(T) { return apply<op::Cast<T>>(x); });
}

void register_casts(Registry& registry) {
  register_elementwise(registry, op::Casts{});
  registry.add({"cast", "x", "dtype"},
               [](const Exprs& x, const Attrs& a) { return cast(x[0], a.dtype("dtype")); });
}

}  // namespace variate
