#pragma once

#include "variate/distributions/family.h"

namespace variate {

/// The Cholesky factor of a `dim` by `dim` correlation matrix whose density is proportional to
/// det^(concentration - 1). The rows are independent, and the square of row i's diagonal entry is
/// Beta(aᵢ, i / 2).
struct LKJCholeskyLaw {
  int dim = 0;
  Expr concentration = 1.0;
  static constexpr auto name = "LKJCholesky";
  static constexpr auto support = correlation_cholesky;
  static constexpr std::array params{
      Param{"dim", &LKJCholeskyLaw::dim},
      Param{"concentration", &LKJCholeskyLaw::concentration, positive, Need::optional}};

  void prepare() const;
  Expr like() const { return broadcast_to(false, {dim, dim}); }

  Expr log_prob(const Expr& x) const;
  Expr rsample(Noise& noise) const;
  Expr mean() const;
  /// NaN where the density has no bound.
  Expr mode() const;
  Expr variance() const;
  Expr entropy() const;
  Expr kl_divergence(const LKJCholeskyLaw& q) const;

 private:
  /// i / 2 for the rows from `first` on. Row 0 is constant, and has no density.
  Expr halves(int first) const { return (first + iota(broadcast_to(false, {dim - first}), 0)) * 0.5; }
  /// Their aᵢ.
  Expr shapes(int first) const { return per_event(concentration, 1) + (0.5 * (dim - 1) - halves(first)); }
  /// For each row but the first.
  Expr log_normalizers() const;
  /// The diagonal's mean square, and the logarithm of its mean over the root of that.
  Expr mean_square() const { return shapes(0) / (shapes(0) + halves(0)); }
  Expr log_mean_over_rms() const;
};
using LKJCholesky = Family<LKJCholeskyLaw>;

}  // namespace variate
