#pragma once
// The everyday transforms of single numbers, and chains of transforms.

#include "variate/distributions/transform.h"

namespace variate {

struct ExpMap {
  static constexpr auto name = "ExpTransform";
  static constexpr auto domain = real;
  static constexpr auto codomain = extended_positive;

  static Expr forward(const Expr& x) { return exp(x); }
  static Expr inverse(const Expr& y) { return log(y); }
  static Expr forward_log_det_jacobian(const Expr& x) { return x; }
  static Expr increasing() { return true; }
};
using ExpTransform = TransformOf<ExpMap>;

struct AffineMap {
  Expr loc, scale;
  static constexpr auto name = "AffineTransform";
  static constexpr auto domain = real;
  static constexpr auto codomain = real;
  static constexpr std::array params{Param{"loc", &AffineMap::loc, real},
                                     Param{"scale", &AffineMap::scale, nonzero}};

  Expr forward(const Expr& x) const { return loc + scale * x; }
  Expr inverse(const Expr& y) const { return (y - loc) / scale; }
  Expr forward_log_det_jacobian(const Expr& /*x*/) const { return log(abs(scale)); }
  Expr increasing() const { return scale > 0; }
  Expr linear(const Expr& difference) const { return scale * difference; }
};
using AffineTransform = TransformOf<AffineMap>;

struct SigmoidMap {
  static constexpr auto name = "SigmoidTransform";
  static constexpr auto domain = real;
  static constexpr auto codomain = open_unit_interval;

  static Expr forward(const Expr& x) { return sigmoid(x); }
  static Expr inverse(const Expr& y) { return logit(y); }
  /// sigmoid(x) sigmoid(-x) is sech²(x / 2) / 4.
  static Expr forward_log_det_jacobian(const Expr& x) { return log_sech2(x / 2) - 2 * ln2; }
  static Expr increasing() { return true; }
};
using SigmoidTransform = TransformOf<SigmoidMap>;

struct TanhMap {
  static constexpr auto name = "TanhTransform";
  static constexpr auto domain = real;
  static constexpr Constraint codomain{
      .name = "open_signed_unit_interval", .expected = "above -1 and below 1", .low = -1, .high = 1};

  static Expr forward(const Expr& x) { return tanh(x); }
  static Expr inverse(const Expr& y) { return atanh(y); }
  static Expr forward_log_det_jacobian(const Expr& x) { return log_sech2(x); }
  static Expr increasing() { return true; }
};
using TanhTransform = TransformOf<TanhMap>;

/// The transforms one after the other. With none, it is the identity.
struct ChainMap {
  std::vector<Transform> transforms;
  static constexpr auto name = "ChainTransform";
  static constexpr std::array params{Param{"transforms", &ChainMap::transforms, Need::optional}};

  /// Opens the chains within the chain.
  void prepare();
  Support domain() const;
  Support codomain() const;
  Expr forward(const Expr& x) const;
  Expr inverse(const Expr& y) const;
  Expr forward_log_det_jacobian(const Expr& x) const;
  Expr inverse_log_det_jacobian(const Expr& y) const;
  Expr increasing() const;
  Expr linear(const Expr& difference) const;
};
using ChainTransform = TransformOf<ChainMap>;

}  // namespace variate
