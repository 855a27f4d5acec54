#pragma once

#include "variate/distributions/families/discrete.h"
#include "variate/ops/gamma.h"

namespace variate {

struct DirichletLaw {
  Expr concentration;
  static constexpr auto name = "Dirichlet";
  static constexpr auto support = simplex;
  static constexpr std::array params{Param{"concentration", &DirichletLaw::concentration, positive_vector}};

  Expr log_prob(const Expr& x) const;
  Expr rsample(Noise& noise) const;
  Expr mean() const { return concentration / total(); }
  /// With no concentration above 1, it is the corner of the largest.
  Expr mode() const;
  Expr variance() const { return mean() * (sum_of_others(concentration) / total()) * (1 / (total() + 1)); }
  Expr covariance() const { return shares().covariance() / per_event(total() + 1, 1); }
  Expr entropy() const {
    const Expr n = sum(concentration, -1);
    return sum(gamma_entropy(concentration), -1) - gamma_entropy(n) -
           (size(concentration, -1) - 1) * digamma(n);
  }
  /// Gamma variables with the totals as their rates, less their sums. Equal means then cost no digits.
  Expr kl_divergence(const DirichletLaw& q) const {
    return sum(gamma_kl(concentration, total(), q.concentration, q.total()), -1) -
           squeeze(gamma_kl(total(), total(), q.total(), q.total()), -1);
  }

 private:
  Expr total() const { return sum(concentration, -1, true); }
  ClassWeights shares() const { return ClassWeights::of(concentration, {}); }
};
using Dirichlet = Family<DirichletLaw>;

}  // namespace variate
