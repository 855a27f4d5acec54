#pragma once

#include "variate/distributions/family.h"

namespace variate {

/// The last axes of the base's batch, taken as part of the event.
struct IndependentLaw {
  Distribution base;
  int rank = 0;
  static constexpr auto name = "Independent";
  static constexpr bool masks_itself = true;
  static constexpr std::array params{Param{"base", &IndependentLaw::base},
                                     Param{"reinterpreted_batch_rank", &IndependentLaw::rank}};

  void prepare() const {
    if (rank >= 0 && rank <= base.batch_shape().rank()) return;
    throw Error("reinterpreted_batch_rank is " + std::to_string(rank) + ", but the base's batch shape is " +
                to_string(base.batch_shape()));
  }
  Support support() const { return base.support().widened_by(rank); }
  Expr like() const { return base.like(); }
  bool has(Method method) const {
    if (method == Method::covariance && rank > 0)
      return rank == 1 && base.is_scalar_event() && base.has(Method::variance);
    return base.has(method);
  }

  Expr log_prob(const Expr& x) const { return sum_event(base.log_prob(x), rank); }
  Expr sample(Noise& noise) const { return base.sample_with(noise); }
  Expr rsample(Noise& noise) const { return base.rsample_with(noise); }
  Expr mean() const { return base.mean(); }
  Expr mode() const { return base.mode(); }
  Expr variance() const { return base.variance(); }
  Expr stddev() const { return base.stddev(); }
  Expr covariance() const { return rank == 0 ? base.covariance() : diagonal_matrix(base.variance()); }
  Expr entropy() const { return sum_event(base.entropy(), rank); }
  bool has_kl_with(const IndependentLaw& q) const {
    return has_kl_divergence(part_against(q), q.part_against(*this));
  }
  Expr kl_divergence(const IndependentLaw& q) const {
    return sum_event(part_against(q).kl_divergence(q.part_against(*this)), std::min(rank, q.rank));
  }

 private:
  /// The base, with any axes that this reinterprets beyond those that `other` does.
  Distribution part_against(const IndependentLaw& other) const;
};
using Independent = Family<IndependentLaw>;

}  // namespace variate
