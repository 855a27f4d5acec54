#pragma once

#include "variate/core/expr.h"

namespace variate::cpu {

/// Turns sums of products into calls of the product kernels, which form no array of terms. A product that
/// sums over many rows then joins the loop that computes them. Undefined for any other node.
Expr own_form(const Expr& node);

}  // namespace variate::cpu
