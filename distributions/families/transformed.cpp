#include "variate/distributions/families/transformed.h"

#include <numeric>

#include "variate/core/fail.h"
#include "variate/distributions/families/independent.h"
#include "variate/distributions/families/repeated.h"
#include "variate/distributions/transforms/composite.h"
#include "variate/ops/views.h"

namespace variate {
namespace {

const std::vector<Transform>& steps_of(const Transform& chain) {
  return ChainTransform::map_of(chain)->transforms;
}

/// The mask as a C++ value, if it is known while the graph is built.
bool is_always(const Expr& mask) {
  const Tensor* value = constant_value(mask);
  return value != nullptr && value->size() == 1 && value->item<bool>();
}

bool always_increases(const Transform& chain) {
  return std::ranges::all_of(steps_of(chain),
                             [](const Transform& step) { return is_always(step.increasing()); });
}

/// `result`, made NaN for each event whose transform has a bad parameter that raises no error. The
/// transform's input has events of `rank` axes.
Expr marked_by(const Transform& transform, int rank, Expr result) {
  const Binding& binding = transform.binding();
  if (binding.options().validation == Validation::nan) {
    const Expr mark = binding.checked(0.0);
    result = result * (1 + sum_event(mark, std::min(rank - transform.domain().event_rank(), mark.rank())));
  }
  if (InvertTransform::map_of(transform) != nullptr) rank += transform.rank_change();
  // A piece's axes do not line up with the batch, so all of them count as one event.
  if (StackTransform::map_of(transform) != nullptr || CatTransform::map_of(transform) != nullptr)
    rank += result.rank();
  for (const Transform& part : binding.transforms()) {
    result = marked_by(part, rank, result);
    rank += part.rank_change();
  }
  return result;
}

}  // namespace

void TransformedLaw::prepare() {
  const auto check_override = [](std::string_view name, const Shape& asked, const Shape& own) {
    if (std::ranges::any_of(asked, [](std::int64_t dim) { return dim < 0; }))
      fail("{} is {}, expected sizes of 0 or more", name, asked);
    if (!asked.empty() && !own.empty())
      fail("{} is {}, but the base's is {} and not scalar", name, asked, own);
  };
  check_override("batch_shape", batch_shape, base.batch_shape());
  check_override("event_shape", event_shape, base.event_shape());
  source_ = batch_shape.empty() && event_shape.empty() ? base : repeated(base, batch_shape, event_shape);
  chain_ = ChainTransform(transforms);
  if (outer_rank() >= 0) return;
  if (source_.batch_shape().rank() < -outer_rank()) {
    fail("the transforms need {} axes, but the base's draws have the shape {}", chain_.domain().event_rank(),
         source_.like().shape());
  }
  source_ = Independent(source_, -outer_rank());
}

Support TransformedLaw::support() const {
  Support support = source_.support();
  for (const Transform& step : steps_of(chain_)) support = step.image_of(support);
  support.indices = false;
  return support;
}

bool TransformedLaw::has(Method method) const {
  const bool is_elementwise = chain_.domain().event_rank() == 0;
  switch (method) {
    case Method::sample:
    case Method::rsample: return source_.has(method);
    case Method::log_prob:
    case Method::prob: return chain_.is_bijective() && source_.has(method);
    case Method::mean:
    case Method::mode:
    case Method::entropy: return chain_.is_affine() && source_.has(method);
    case Method::variance:
    case Method::stddev: return chain_.is_affine() && is_elementwise && source_.has(method);
    case Method::covariance: return chain_.is_affine() && source_.has(method) && support().event_rank() == 1;
    default: return chain_.is_monotone() && source_.has(method);
  }
}

Expr TransformedLaw::among_counts(const Expr& x, const Expr& y) const {
  if (!source_.support().kind.whole || !chain_.is_monotone()) return x;
  const Expr below = floor(x), k = where(x - below < 0.5, below, below + 1), image = chain_.forward(k);
  return where(y == image, k, k + where(chain_.increasing(), 0.5, -0.5) * where(y > image, 1.0, -1.0));
}

Expr TransformedLaw::log_prob(const Expr& y) const {
  const std::vector<Transform>& steps = steps_of(chain_);
  Expr x = y, outside;
  Exprs log_dets;
  int rank = outer_rank() + chain_.codomain().event_rank();
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    const int outer = rank - step->codomain().event_rank();
    // A step's own output is inside, even where it has rounded onto an open end.
    if (!step->produced(x)) outside = either(outside, step->codomain().widened_by(outer).excludes(x));
    log_dets.push_back(sum_event(step->inverse_log_det_jacobian(x), outer));
    x = step->inverse(x);
    rank = outer + step->domain().event_rank();
  }
  const Expr own = source_.log_prob(among_counts(x, y));
  const Support& range = source_.support();
  // A mass moves without spreading.
  const Expr total = range.discrete ? own : std::accumulate(log_dets.begin(), log_dets.end(), own);
  // At an end of the source's support, its density and the Jacobian may be opposite infinities.
  if (range.low.defined() || range.high.defined())
    outside = either(outside, isnan(total) && abs(own) == infinity);
  return masked(outside, -infinity, total);
}

Expr TransformedLaw::tail(Method which, const Expr& y) const {
  // Once a value falls off a step's range, the tail is settled, by the direction of the steps that follow.
  std::vector<std::pair<Expr, Expr>> settled;
  const double below = tail_below_support(which), above = tail_above_support(which);
  const std::vector<Transform>& steps = steps_of(chain_);
  Expr x = y, keeps_order = true;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    if (!step->produced(x)) {
      settled.emplace_back(step->codomain().is_below(x), where(keeps_order, below, above));
      settled.emplace_back(step->codomain().is_above(x), where(keeps_order, above, below));
    }
    x = step->inverse(x);
    keeps_order = where(step->increasing(), keeps_order, !keeps_order);
  }
  x = among_counts(x, y);
  Expr mass = source_.tail(which, x);
  if (!always_increases(chain_)) {
    // P(Y <= y) is P(X >= x), which for a count is P(X > x - 1).
    const Expr before = source_.support().kind.whole ? ceil(x) - 1 : x;
    mass = where(keeps_order, mass, source_.tail(opposite_tail(which), before));
  }
  for (auto end = settled.rbegin(); end != settled.rend(); ++end)
    mass = masked(end->first, end->second, mass);
  return mass;
}

Expr TransformedLaw::quantile(const Expr& p) const {
  if (!source_.support().kind.whole) return quantile(Level::of(p));
  const Expr rising = source_.quantile(p);
  if (always_increases(chain_)) return chain_.forward(rising);
  // The last count k with P(X >= k) >= p. At a tie, the flipped level is one short of it.
  const Expr near = as_real(source_.quantile_at(Level::of(p).flipped()));
  const auto reaches = [&](const Expr& k) { return source_.survival_function(k - 1) >= p; };
  const Expr falling = where(p > 0 && reaches(near + 1), near + 1, where(reaches(near), near, near - 1));
  return chain_.forward(where(chain_.increasing(), with_type_of(rising, falling.type()), falling));
}

Expr TransformedLaw::quantile(const Level& at) const {
  if (always_increases(chain_)) return chain_.forward(source_.quantile_at(at));
  return chain_.forward(source_.quantile_at(Level::either(chain_.increasing(), at, at.flipped())));
}

Noise& TransformedLaw::for_source(Noise& noise) const {
  // Each member of the whole batch gets noise of its own, also where only a transform has that batch.
  const Expr batch = sum_event(noise.like(), outer_rank() + chain_.codomain().event_rank());
  const bool is_elementwise = chain_.domain().event_rank() == 0 && chain_.codomain().event_rank() == 0;
  const Expr like = is_elementwise ? noise.like() : per_event(batch, source_.event_rank());
  noise.set_like(widened(like, source_.like()));
  return noise;
}

Expr TransformedLaw::covariance() const {
  // A Σ Aᵀ: the linear part works on the rows of Σ, and then on the columns. Those that wait go to the front.
  const auto map_rows = [&](const Expr& matrix) {
    const int last = matrix.rank() - 1;
    Shape batch = Shape::filled(last - 1, 0), behind = Shape::filled(last, 0);
    std::iota(batch.begin(), batch.end(), 0);
    std::iota(behind.begin(), behind.end(), 1);
    return transpose(chain_.linear(transpose(matrix, Shape{last - 1} + batch + Shape{last})),
                     behind + Shape{0});
  };
  return map_rows(map_rows(widened(source_.covariance(), per_event(sum_event(like(), 1), 2))));
}

Expr TransformedLaw::entropy() const {
  if (source_.support().discrete) return source_.entropy();
  const Expr anywhere = full_like(source_.like(), 0);
  return source_.entropy() + sum_event(chain_.forward_log_det_jacobian(anywhere), outer_rank());
}

bool TransformedLaw::has_kl_with(const TransformedLaw& q) const {
  return chain_.is_bijective() &&
         std::ranges::equal(steps_of(chain_), steps_of(q.chain_), std::mem_fn(&Transform::same_as)) &&
         has_kl_divergence(source_, q.source_);
}

Expr TransformedLaw::kl_divergence(const TransformedLaw& q) const {
  const int rank = source_.event_rank();
  const Expr kl = widened(source_.kl_divergence(q.source_),
                          sum_event(like(), outer_rank() + chain_.codomain().event_rank()));
  return marked_by(chain_, rank, marked_by(q.chain_, rank, kl));
}

}  // namespace variate
