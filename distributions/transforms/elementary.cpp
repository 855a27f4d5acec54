#include "variate/distributions/transforms/elementary.h"

#include "variate/distributions/builtins.h"
#include "variate/distributions/transforms/inline.h"
#include "variate/distributions/transforms/scalar.h"

namespace variate {
namespace {

Expr plus(const Expr& total, const Expr& term) { return total.defined() ? total + term : term; }

}  // namespace

void ChainMap::prepare() {
  std::vector<Transform> steps;
  for (const Transform& step : transforms) {
    const ChainMap* chain = ChainTransform::map_of(step);
    for (const Transform& inner : chain != nullptr ? chain->transforms : std::vector{step})
      steps.push_back(inner);
  }
  transforms = steps;
}

Support ChainMap::domain() const {
  if (transforms.empty()) return real;
  int needed = 0, change = 0;
  for (const Transform& step : transforms) {
    needed = std::max(needed, step.domain().event_rank() - change);
    change += step.rank_change();
  }
  return transforms[0].domain().widened_by(needed - transforms[0].domain().event_rank());
}

Support ChainMap::codomain() const {
  Support support = domain();
  for (const Transform& step : transforms) support = step.image_of(support);
  return support;
}

Expr ChainMap::forward(const Expr& x) const {
  Expr y = x;
  for (const Transform& step : transforms) y = step.forward(y);
  return y;
}

Expr ChainMap::inverse(const Expr& y) const {
  Expr x = y;
  for (auto step = transforms.rbegin(); step != transforms.rend(); ++step) x = step->inverse(x);
  return x;
}

Expr ChainMap::forward_log_det_jacobian(const Expr& x) const {
  Expr total, at = x;
  int rank = domain().event_rank();
  for (const Transform& step : transforms) {
    total = plus(total, sum_event(step.forward_log_det_jacobian(at), rank - step.domain().event_rank()));
    at = step.forward(at);
    rank += step.rank_change();
  }
  return total.defined() ? total : Expr(0.0);
}

Expr ChainMap::inverse_log_det_jacobian(const Expr& y) const {
  Expr total, at = y;
  int rank = codomain().event_rank();
  for (auto step = transforms.rbegin(); step != transforms.rend(); ++step) {
    total = plus(total, sum_event(step->inverse_log_det_jacobian(at), rank - step->codomain().event_rank()));
    at = step->inverse(at);
    rank -= step->rank_change();
  }
  return total.defined() ? total : Expr(0.0);
}

Expr ChainMap::increasing() const {
  Expr keeps_order = true;
  for (const Transform& step : transforms) keeps_order = where(step.increasing(), keeps_order, !keeps_order);
  return keeps_order;
}

Expr ChainMap::linear(const Expr& difference) const {
  Expr image = difference;
  for (const Transform& step : transforms) image = step.linear(image);
  return image;
}

void register_elementary_transforms(DistributionRegistry& registry) {
  registry
      .add<ExpTransform, AffineTransform, SigmoidTransform, TanhTransform, ChainTransform, InlineTransform>();
  registry.add<AbsTransform, PowerTransform, SoftplusTransform, CumulativeDistributionTransform>();
}

}  // namespace variate
