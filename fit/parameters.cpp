#include "variate/fit/parameters.h"

#include "variate/core/fail.h"
#include "variate/distributions/constraint.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/promotion.h"

namespace variate {

Initializer Initializer::assign(const Expr& value) {
  return Initializer(
      [value](const Shape& shape, DType dtype) { return broadcast_to(cast(value, dtype), shape); });
}

Expr create_parameter(const std::string& name, const Shape& shape, DType dtype,
                      const Initializer& initializer, const std::string& constraint) {
  const Expr initial = at_place(fmt::format("parameter '{}'", name), [&] {
    constraint_named(constraint);
    return initializer(shape, dtype);
  });
  return declare_parameter({.name = name, .value = {}, .initial = initial, .constraint = constraint});
}

}  // namespace variate
