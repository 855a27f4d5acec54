#pragma once

#include <functional>

#include "variate/core/expr.h"

namespace variate {

class Registry;

/// The gradient of the sum of `target` with respect to each of `wrt`, in that value's shape and dtype:
/// zeros where it has no effect. The results are ordinary nodes, and can be differentiated again.
Exprs gradients(const Expr& target, const Exprs& wrt);

/// The same for the sum of `weights[i] * targets[i]`, with the weights held constant. Each weight has
/// its target's shape and dtype.
Exprs gradients(const Exprs& targets, const Exprs& wrt, const Exprs& weights);

/// Given the incoming gradient and the result, builds the gradient of each input, which is linear in g.
using GradientRule = std::function<Exprs(const Expr& g, const Expr& y)>;

/// `value`, differentiated by `rule` with respect to `inputs`, in place of the way it was computed.
Expr custom_gradient(const Expr& value, const Exprs& inputs, const GradientRule& rule);

void register_autodiff(Registry& registry);

}  // namespace variate
