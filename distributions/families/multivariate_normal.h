#pragma once

#include "variate/distributions/family.h"
#include "variate/distributions/matrices.h"

namespace variate {

// A Gaussian law has `loc`, and these of its covariance Σ: `half_log_det()`; `squared_length(M)`, which is
// tr(Mᵀ Σ⁻¹ M); `precision_diagonal()`; and `spread_under(q)`, which is tr(Σq⁻¹ Σ).

template <class Law>
Expr gaussian_log_prob(const Law& law, const Expr& x) {
  const Expr offset = widened(x - law.loc, law.like());
  const Expr inside = -0.5 * law.squared_length(as_column(offset)) -
                      (law.half_log_det() + size(offset, -1) * log_sqrt_two_pi);
  // An infinite coordinate turns to NaN when it is mixed with the others.
  return where(sum(abs(offset), -1) == infinity, -infinity, inside);
}

template <class Law>
Expr gaussian_entropy(const Law& law) {
  return law.half_log_det() + size(law.like(), -1) * (0.5 + log_sqrt_two_pi);
}

template <class P, class Q>
Expr gaussian_kl(const P& p, const Q& q) {
  const Expr offset = widened(p.loc - q.loc, q.like());
  return q.half_log_det() - p.half_log_det() +
         0.5 * (p.spread_under(q) - size(offset, -1) + q.squared_length(as_column(offset)));
}

struct MultivariateNormalLaw {
  Expr loc, covariance_matrix, precision_matrix, scale_tril;
  using L = MultivariateNormalLaw;
  static constexpr auto name = "MultivariateNormal";
  static constexpr auto support = real_vector;
  static constexpr std::array params{
      Param{"loc", &L::loc, real_vector.or_scalar()},
      Param{"covariance_matrix", &L::covariance_matrix, positive_definite},
      Param{"precision_matrix", &L::precision_matrix, positive_definite, Need::instead},
      Param{"scale_tril", &L::scale_tril, lower_cholesky, Need::instead}};

  void prepare() {
    scale_tril = scale_tril_from(covariance_matrix, precision_matrix, scale_tril);
    expect_vectors_for("loc", loc, scale_tril);
  }
  Expr like() const { return like_columns(scale_tril, loc); }

  Expr log_prob(const Expr& x) const { return gaussian_log_prob(*this, x); }
  Expr rsample(Noise& noise) const { return loc + times_vector(scale_tril, noise.normal()); }
  Expr mean() const { return loc; }
  Expr mode() const { return loc; }
  Expr covariance() const {
    return covariance_matrix.defined() ? covariance_matrix : times_own_transpose(scale_tril);
  }
  Expr variance() const {
    return covariance_matrix.defined() ? diagonal_of(covariance_matrix) : sum(square(scale_tril), -1);
  }
  Expr entropy() const { return gaussian_entropy(*this); }
  Expr kl_divergence(const MultivariateNormalLaw& q) const { return gaussian_kl(*this, q); }

  Expr half_log_det() const { return log_det_of_lower(scale_tril); }
  Expr squared_length(const Expr& m) const { return sum_of_squares(solve_lower(scale_tril, m)); }
  Expr precision_diagonal() const { return sum(square(inverse_of_lower(scale_tril)), -2); }
  template <class Q>
  Expr spread_under(const Q& q) const {
    return q.squared_length(scale_tril);
  }
};
using MultivariateNormal = Family<MultivariateNormalLaw>;

}  // namespace variate
