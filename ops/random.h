#pragma once
// Standard random variates. None carries a gradient: a distribution's `rsample` adds that.

#include <utility>

#include "variate/core/expr.h"
#include "variate/core/generator.h"

namespace variate {

/// Hands out independent draws, each at least of one shape.
class Noise {
 public:
  /// Draws take the shape that `like` and their parameters broadcast to. `like` is never computed. If it
  /// is a float it also gives the dtype, and if it is weak so are the draws.
  explicit Noise(Expr like, DrawKeys keys = {}) : like_(std::move(like)), keys_(keys) {}

  const Expr& like() const { return like_; }
  /// The following draws take their shape and dtype from `like`.
  void set_like(Expr like) { like_ = std::move(like); }

  /// Never 0 or 1.
  Expr uniform();
  Expr normal();
  /// At rate 1.
  Expr gamma(const Expr& concentration);
  /// The logarithm of a gamma draw, also where the draw would underflow.
  Expr log_gamma(const Expr& concentration);
  /// One gamma draw in both forms.
  std::pair<Expr, Expr> gamma_and_log(const Expr& concentration);
  Expr poisson(const Expr& rate);
  Expr binomial(const Expr& total_count, const Expr& probs);
  /// Centred on 0.
  Expr von_mises(const Expr& concentration);

 private:
  template <class O>
  Expr draw(Exprs params);

  Expr like_;
  DrawKeys keys_;
};

Expr random_uniform(const Shape& shape, DType dtype = DType::float32, DrawKeys keys = {});
Expr random_normal(const Shape& shape, DType dtype = DType::float32, DrawKeys keys = {});
Expr random_gamma(const Expr& concentration, DrawKeys keys = {});

}  // namespace variate
