#pragma once

#include "variate/distributions/families/multivariate_normal.h"

namespace variate {

/// The covariance is W Wᵀ + D, for an n by k `cov_factor` W and a diagonal D. Only k by k systems are solved.
struct LowRankMultivariateNormalLaw {
  Expr loc, cov_factor, cov_diag;
  using L = LowRankMultivariateNormalLaw;
  static constexpr auto name = "LowRankMultivariateNormal";
  static constexpr auto support = real_vector;
  static constexpr std::array params{Param{"loc", &L::loc, real_vector.or_scalar()},
                                     Param{"cov_factor", &L::cov_factor, real_matrix},
                                     Param{"cov_diag", &L::cov_diag, positive_vector.or_scalar()}};

  void prepare() {
    expect_vectors_for("loc", loc, cov_factor);
    expect_vectors_for("cov_diag", cov_diag, cov_factor);
    cov_diag = widened(cov_diag, iota(cov_factor, -2));
    const Expr scaled = cov_factor / as_column(cov_diag), inner = matmul(cov_factor, scaled, true);
    capacitance_tril_ = cholesky_or_nan(where(diagonal_mask(inner), inner + 1, inner));
    projection_ = solve_lower(capacitance_tril_, matrix_transpose(scaled));
  }
  Expr like() const { return like_columns(cov_factor, loc); }

  Expr log_prob(const Expr& x) const { return gaussian_log_prob(*this, x); }
  Expr rsample(Noise& noise) const {
    const Expr own = sqrt(cov_diag) * noise.normal();
    noise.set_like(widened(sum(noise.like(), -1, true), iota(cov_factor, -1)));
    return loc + times_vector(cov_factor, noise.normal()) + own;
  }
  Expr mean() const { return loc; }
  Expr mode() const { return loc; }
  Expr covariance() const { return times_own_transpose(cov_factor) + diagonal_matrix(cov_diag); }
  Expr variance() const { return sum(square(cov_factor), -1) + cov_diag; }
  Expr entropy() const { return gaussian_entropy(*this); }
  Expr kl_divergence(const LowRankMultivariateNormalLaw& q) const { return gaussian_kl(*this, q); }

  Expr half_log_det() const { return log_det_of_lower(capacitance_tril_) + 0.5 * sum(log(cov_diag), -1); }
  /// The least of |a|² + (m - W a)ᵀ D⁻¹ (m - W a). Woodbury's form is a difference, which cancels for a small
  /// D.
  Expr squared_length(const Expr& m) const {
    const Expr a = matmul(triangular_solve(capacitance_tril_, projection_, false, true), m);
    return sum_of_squares(a) + sum_of_squares((m - matmul(cov_factor, a)) * as_column(1 / sqrt(cov_diag)));
  }
  Expr precision_diagonal() const { return 1 / cov_diag - sum(square(projection_), -2); }
  template <class Q>
  Expr spread_under(const Q& q) const {
    return q.squared_length(cov_factor) + sum(cov_diag * q.precision_diagonal(), -1);
  }

 private:
  /// The C with C Cᵀ = I + Wᵀ D⁻¹ W, and C⁻¹ Wᵀ D⁻¹.
  Expr capacitance_tril_, projection_;
};
using LowRankMultivariateNormal = Family<LowRankMultivariateNormalLaw>;

}  // namespace variate
