#pragma once

#include "variate/core/autodiff.h"
#include "variate/distributions/transform.h"

namespace variate {

/// A one-to-one transform made of functions, which work on the last `event_rank` axes at once. One
/// log-determinant is enough, and a function of single numbers needs none.
struct InlineMap {
  TensorFunction forward_fn, inverse_fn, inverse_log_det_fn, forward_log_det_fn;
  int event_rank = 0;
  /// 1 if it increases and -1 if it decreases, which gives a transformed distribution its tails.
  int direction = 0;
  static constexpr auto name = "InlineTransform";
  static constexpr std::array params{
      Param{"forward_fn", &InlineMap::forward_fn},
      Param{"inverse_fn", &InlineMap::inverse_fn},
      Param{"inverse_log_det_jacobian_fn", &InlineMap::inverse_log_det_fn, Need::optional},
      Param{"forward_log_det_jacobian_fn", &InlineMap::forward_log_det_fn, Need::optional},
      Param{"event_rank", &InlineMap::event_rank, Need::optional},
      Param{"direction", &InlineMap::direction, Need::optional}};

  void prepare() const {
    if (event_rank < 0) throw Error("event_rank is " + std::to_string(event_rank) + ", expected 0 or more");
  }
  Support domain() const { return real.of_rank(event_rank); }
  Support codomain() const { return domain(); }
  Expr increasing() const { return direction == 0 ? Expr() : Expr(direction > 0); }

  Expr forward(const Expr& x) const { return forward_fn(x); }
  Expr inverse(const Expr& y) const { return inverse_fn(y); }
  Expr inverse_log_det_jacobian(const Expr& y) const {
    return inverse_log_det_fn ? inverse_log_det_fn(y) : -forward_log_det_jacobian(inverse(y));
  }
  Expr forward_log_det_jacobian(const Expr& x) const {
    if (forward_log_det_fn) return forward_log_det_fn(x);
    if (inverse_log_det_fn) return -inverse_log_det_fn(forward(x));
    if (event_rank > 0) throw Error("a function of vectors needs its log-determinant");
    // A node of its own, with an element for each of the function's, is what the slope is taken by.
    const Expr each = broadcast_like(x, forward(x));
    return log(abs(gradients(forward(each), {each})[0]));
  }
};
using InlineTransform = TransformOf<InlineMap>;

}  // namespace variate
