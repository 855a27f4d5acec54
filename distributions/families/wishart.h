#pragma once

#include "variate/distributions/family.h"

namespace variate {

/// The law of L A Aᵀ Lᵀ, where L is the scale's Cholesky factor and A is Bartlett's. The formulas go by A,
/// whose entries are independent, and so keep their digits at a large `df`.
struct WishartLaw {
  Expr df, covariance_matrix, precision_matrix, scale_tril;
  using L = WishartLaw;
  static constexpr auto name = "Wishart";
  static constexpr auto support = positive_definite;
  static constexpr bool masks_itself = true;
  static constexpr std::array params{
      Param{"df", &L::df, positive}, Param{"covariance_matrix", &L::covariance_matrix, positive_definite},
      Param{"precision_matrix", &L::precision_matrix, positive_definite, Need::instead},
      Param{"scale_tril", &L::scale_tril, lower_cholesky, Need::instead}};

  void prepare();
  Conditions conditions() const { return {{"df", df > n() - 1, "above the matrices' size less 1"}}; }

  Expr log_prob(const Expr& x) const;
  Expr rsample(Noise& noise) const;
  Expr mean() const { return per_event(df, 2) * covariance_matrix; }
  /// NaN where the density has no bound.
  Expr mode() const {
    return per_event(where(df >= n() + 1, df - n() - 1, not_a_number), 2) * covariance_matrix;
  }
  Expr variance() const;
  Expr entropy() const;
  Expr kl_divergence(const WishartLaw& q) const;

 private:
  Expr n() const { return size(scale_tril, -1); }
  Expr row() const { return iota(scale_tril, -1); }
  /// The Gamma shapes of the halved squares of A's diagonal.
  Expr shapes() const { return (per_event(df, 1) - row()) / 2; }
  /// The log Jacobian from those halved squares, and the entries below them, to the matrix.
  Expr log_volume(const Expr& log_diagonal) const;
};
using Wishart = Family<WishartLaw>;

}  // namespace variate
