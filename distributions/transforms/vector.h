#pragma once
// Transforms of whole vectors, and those onto matrices.

#include "variate/distributions/transform.h"

namespace variate {

/// Not one-to-one. The inverse is the logarithm.
struct SoftmaxMap {
  static constexpr auto name = "SoftmaxTransform";
  static constexpr auto domain = real_vector;
  static constexpr auto codomain = simplex;

  static Expr forward(const Expr& x);
  static Expr inverse(const Expr& y) { return log(y); }
};
using SoftmaxTransform = TransformOf<SoftmaxMap>;

/// From n numbers to n + 1 shares. Each takes its part of what the earlier ones left, and zeros give equal
/// shares.
struct StickBreakingMap {
  static constexpr auto name = "StickBreakingTransform";
  static constexpr auto domain = real_vector;
  static constexpr Constraint codomain = [] {
    Constraint without_zeros = simplex;
    without_zeros.has_low = false;
    return without_zeros;
  }();

  static Expr forward(const Expr& x) { return exp(log_shares(x)); }
  static Expr inverse(const Expr& y);
  static Expr forward_log_det_jacobian(const Expr& x) { return sum(log_shares(x), -1); }
  static Expr inverse_log_det_jacobian(const Expr& y) { return -sum(log(y), -1); }

 private:
  static Expr log_shares(const Expr& x);
};
using StickBreakingTransform = TransformOf<StickBreakingMap>;

/// shift + scale_tril x.
struct AffineTrilMap {
  Expr shift, scale_tril;
  static constexpr auto name = "AffineTrilTransform";
  static constexpr auto domain = real_vector;
  static constexpr auto codomain = real_vector;
  static constexpr std::array params{
      Param{"shift", &AffineTrilMap::shift, real_vector.or_scalar()},
      Param{"scale_tril", &AffineTrilMap::scale_tril, invertible_lower_triangular}};

  void prepare() const;
  Expr forward(const Expr& x) const { return shift + linear(x); }
  Expr inverse(const Expr& y) const;
  Expr forward_log_det_jacobian(const Expr& x) const;
  Expr linear(const Expr& difference) const;
};
using AffineTrilTransform = TransformOf<AffineTrilMap>;

/// Keeps the lower triangle of a square matrix, with the exponential of its diagonal. Not one-to-one.
struct LowerCholeskyMap {
  static constexpr auto name = "LowerCholeskyTransform";
  static constexpr auto domain = real_matrix;
  static constexpr auto codomain = lower_cholesky;

  static Expr forward(const Expr& x);
  static Expr inverse(const Expr& y);
};
using LowerCholeskyTransform = TransformOf<LowerCholeskyMap>;

/// The same from the n (n + 1) / 2 numbers of the triangle, row by row, which is one-to-one.
struct PackedCholeskyMap {
  static constexpr auto name = "PackedCholeskyTransform";
  static constexpr auto domain = real_vector;
  static constexpr auto codomain = lower_cholesky;

  static Expr forward(const Expr& x);
  static Expr inverse(const Expr& y);
  static Expr forward_log_det_jacobian(const Expr& x);
};
using PackedCholeskyTransform = TransformOf<PackedCholeskyMap>;

/// From a Cholesky factor L to L Lᵀ. The log-determinant is that between the two lower triangles.
struct CholeskyProductMap {
  static constexpr auto name = "CholeskyProductTransform";
  static constexpr auto domain = lower_cholesky;
  static constexpr auto codomain = positive_definite;

  static Expr forward(const Expr& x);
  static Expr inverse(const Expr& y);
  static Expr forward_log_det_jacobian(const Expr& x);
};
using CholeskyProductTransform = TransformOf<CholeskyProductMap>;

/// Not one-to-one.
struct PositiveDefiniteMap {
  static constexpr auto name = "PositiveDefiniteTransform";
  static constexpr auto domain = real_matrix;
  static constexpr auto codomain = positive_definite;

  static Expr forward(const Expr& x) { return CholeskyProductMap::forward(LowerCholeskyMap::forward(x)); }
  static Expr inverse(const Expr& y) { return LowerCholeskyMap::inverse(CholeskyProductMap::inverse(y)); }
};
using PositiveDefiniteTransform = TransformOf<PositiveDefiniteMap>;

/// From n (n - 1) / 2 numbers to the Cholesky factor of a correlation matrix. Along each row, an entry is
/// tanh(x) times the length that the earlier ones left.
struct CorrCholeskyMap {
  static constexpr auto name = "CorrCholeskyTransform";
  static constexpr auto domain = real_vector;
  static constexpr auto codomain = correlation_cholesky;

  static Expr forward(const Expr& x);
  static Expr inverse(const Expr& y);
  static Expr forward_log_det_jacobian(const Expr& x);
};
using CorrCholeskyTransform = TransformOf<CorrCholeskyMap>;

}  // namespace variate
