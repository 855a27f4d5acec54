#pragma once
// Short ways to state what a value or an error should be.

#include <doctest/doctest.h>

#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "variate/variate.h"

namespace variate::test {

using Numbers = std::vector<double>;
inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// A float64 constant.
inline Expr array(const Numbers& values, const Shape& shape) { return Tensor(values, shape); }

/// Whether the tensor has this shape and, within a relative tolerance, these values. It prints what differs.
bool holds(const Tensor& got, const Shape& shape, const Numbers& want, double tolerance = 1e-14);
inline bool holds(const Expr& got, const Shape& shape, const Numbers& want, double tolerance = 1e-14) {
  return holds(got.eval(), shape, want, tolerance);
}

/// The message of the Error that `work` throws, without the source line that built the node, or "no error".
std::string error_of(const std::function<void()>& work);

/// The full path of a file of the project.
std::string project_file(const std::string& relative);

}  // namespace variate::test
