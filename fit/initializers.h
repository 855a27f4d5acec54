#pragma once
// Paddle's initializers, with its defaults.

#include <functional>
#include <optional>
#include <string>

#include "variate/core/expr.h"

namespace variate {

/// Builds a parameter's initial value, in this shape and dtype.
class Initializer {
 public:
  using Builder = std::function<Expr(const Shape&, DType)>;

  /// A fan that is not given comes from the shape: a matrix is [in, out], and a kernel [out, in, ...].
  struct Xavier {
    std::optional<double> fan_in{}, fan_out{};
    double gain = 1;
  };
  struct Kaiming {
    std::optional<double> fan_in{};
    double negative_slope = 0;
    std::string nonlinearity = "relu";
    /// Or "fan_out".
    std::string mode = "fan_in";
  };

  explicit Initializer(Builder builder) : builder_(std::move(builder)) {}
  /// A number or a tensor, broadcast to the shape.
  template <class T>
  requires std::is_convertible_v<T, Expr> Initializer(const T& value) : Initializer(assign(value)) {}

  static Initializer assign(const Expr& value);
  static Initializer constant(double value = 0) { return assign(value); }
  static Initializer uniform(double low = -1, double high = 1);
  static Initializer normal(double mean = 0, double std = 1);
  /// Between the values `a` and `b`.
  static Initializer truncated_normal(double mean = 0, double std = 1, double a = -2, double b = 2);
  static Initializer xavier_uniform(const Xavier& settings);
  static Initializer xavier_uniform() { return xavier_uniform({}); }
  static Initializer xavier_normal(const Xavier& settings);
  static Initializer xavier_normal() { return xavier_normal({}); }
  static Initializer kaiming_uniform(const Kaiming& settings);
  static Initializer kaiming_uniform() { return kaiming_uniform({}); }
  static Initializer kaiming_normal(const Kaiming& settings);
  static Initializer kaiming_normal() { return kaiming_normal({}); }
  /// What the constraint's transform makes of zeros: 0, 1, 1/2, equal shares, the identity matrix.
  static Initializer centre(const std::string& constraint);

  /// By Paddle's class name, such as "XavierUniform", with its arguments by name.
  static Initializer named(std::string_view name, const Attrs& settings = {});

  Expr operator()(const Shape& shape, DType dtype) const { return builder_(shape, dtype); }

 private:
  Builder builder_;
};

}  // namespace variate
