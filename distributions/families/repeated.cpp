#include "variate/distributions/families/repeated.h"

#include <numeric>

#include "variate/distributions/family.h"
#include "variate/ops/views.h"

namespace variate {
namespace {

/// `x` with its first `count` axes moved to the end.
Expr rotated(const Expr& x, int count) {
  Shape order = Shape::filled(x.rank(), 0);
  std::iota(order.begin(), order.end(), 0);
  return count == 0 || count == x.rank() ? x : transpose(x, order.from(count) + order.head(count));
}

struct RepeatedLaw {
  Distribution base;
  Shape batch_shape, event_shape;
  static constexpr auto name = "TransformedDistribution";
  static constexpr bool masks_itself = true;
  static constexpr std::array params{Param{"base", &RepeatedLaw::base},
                                     Param{"batch_shape", &RepeatedLaw::batch_shape},
                                     Param{"event_shape", &RepeatedLaw::event_shape}};

  Support support() const {
    Support support = base.support().widened_by(rank());
    for (Expr* end : {&support.low, &support.high}) {
      if (end->defined()) *end = per_event(*end, rank());
    }
    return support;
  }
  Expr like() const {
    const Expr batch = broadcast_to(base.like(), batch_shape + Shape::filled(base.like().rank(), dynamic));
    return widened(per_event(batch, rank()), broadcast_to(false, event_shape));
  }
  bool has(Method method) const {
    if (rank() == 0) return base.has(method);
    if (method == Method::covariance) return rank() == 1 && base.has(Method::variance);
    return (method < Method::cdf || method > Method::quantile) && base.has(method);
  }

  Expr log_prob(const Expr& x) const {
    return sum_event(events_last(base.log_prob(events_first(x))), rank());
  }
  Expr tail(Method which, const Expr& x) const { return base.tail(which, x); }
  Expr quantile(const Level& at) const { return base.quantile_at(at); }
  Expr sample(Noise& noise) const { return events_last(base.sample_with(events_first(noise))); }
  Expr rsample(Noise& noise) const { return events_last(base.rsample_with(events_first(noise))); }
  Expr mean() const { return per_event(base.mean(), rank()); }
  Expr mode() const { return per_event(base.mode(), rank()); }
  Expr stddev() const { return per_event(base.stddev(), rank()); }
  Expr covariance() const {
    return rank() == 0 ? base.covariance() : diagonal_matrix(widened(per_event(base.variance(), 1), like()));
  }
  Expr entropy() const { return event_shape.size() * base.entropy(); }
  bool has_kl_with(const RepeatedLaw& q) const {
    return rank() == q.rank() && has_kl_divergence(base, q.base);
  }
  Expr kl_divergence(const RepeatedLaw& q) const { return event_shape.size() * base.kl_divergence(q.base); }

 private:
  int rank() const { return event_shape.rank(); }
  /// A base with a batch broadcasts against the last axes, so the event's axes must step aside.
  int moved() const { return base.is_scalar_batch() ? 0 : rank(); }
  Expr events_first(const Expr& x) const {
    return moved() == 0 ? x : rotated(widened(x, like()), std::max(x.rank(), like().rank()) - moved());
  }
  Noise& events_first(Noise& noise) const {
    noise.set_like(events_first(noise.like()));
    return noise;
  }
  Expr events_last(const Expr& x) const { return rotated(x, moved()); }
};

}  // namespace

Distribution repeated(const Distribution& base, const Shape& batch_shape, const Shape& event_shape) {
  return Family<RepeatedLaw>(base, batch_shape, event_shape);
}

}  // namespace variate
