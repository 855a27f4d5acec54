#pragma once

#include <functional>
#include <string>

#include "variate/core/program.h"

namespace variate {

/// Builds a parameter's initial value, in this shape and dtype.
class Initializer {
 public:
  using Builder = std::function<Expr(const Shape&, DType)>;

  explicit Initializer(Builder builder) : builder_(std::move(builder)) {}
  /// A number or a tensor, broadcast to the shape.
  template <class T>
  requires std::is_convertible_v<T, Expr> Initializer(const T& value) : Initializer(assign(value)) {}

  static Initializer assign(const Expr& value);

  Expr operator()(const Shape& shape, DType dtype) const { return builder_(shape, dtype); }

 private:
  Builder builder_;
};

/// Declares a parameter of the current Program, which the startup program initializes. `constraint` names the
/// set that optimizers and fits keep it in.
Expr create_parameter(const std::string& name, const Shape& shape, DType dtype,
                      const Initializer& initializer, const std::string& constraint = "real");

}  // namespace variate
