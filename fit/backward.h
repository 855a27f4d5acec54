#pragma once

#include "variate/core/expr.h"

namespace variate {

struct ParameterGradient {
  Expr parameter, gradient;
};
using ParameterGradients = std::vector<ParameterGradient>;

/// The gradients of the sum of `loss` for `parameters`, by default all of the current Program's. As in
/// Paddle, it leaves out those that are not trainable, and those that no gradient reaches.
ParameterGradients append_backward(const Expr& loss, const Exprs& parameters = {});

}  // namespace variate
