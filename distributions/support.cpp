#include "variate/distributions/support.h"

#include "variate/core/fail.h"
#include "variate/distributions/registry.h"
#include "variate/distributions/transforms/elementary.h"

namespace variate {
namespace {

Transform transform_named(const char* name) {
  const DistributionRegistry::Entry* entry = distribution_registry().find(name);
  if (entry == nullptr) fail("unknown transform '{}'", name);
  return (*entry)({}).transform();
}

/// Onto an interval whose ends are tensors, so that either may turn out infinite.
struct IntervalMap {
  Expr low, high;
  static constexpr auto name = "IntervalTransform";
  static constexpr auto domain = real;
  static constexpr std::array params{Param{"low", &IntervalMap::low, extended_real},
                                     Param{"high", &IntervalMap::high, extended_real}};
  Support codomain() const { return between(low, high); }

  Expr forward(const Expr& x) const {
    return by_ends(low + (high - low) * sigmoid(x), low + exp(x), high - exp(-x), x);
  }
  Expr inverse(const Expr& y) const {
    return by_ends(log(y - low) - log(high - y), log(y - low), -log(high - y), y);
  }
  Expr forward_log_det_jacobian(const Expr& x) const {
    return by_ends(log(high - low) + SigmoidMap::forward_log_det_jacobian(x), x, -x, 0.0);
  }
  static Expr increasing() { return true; }

 private:
  /// The case that fits the ends that are finite.
  Expr by_ends(const Expr& both, const Expr& only_low, const Expr& only_high, const Expr& neither) const {
    return where(isfinite(low), where(isfinite(high), both, only_low),
                 where(isfinite(high), only_high, neither));
  }
};

Expr finite_end(double end) { return -infinity < end && end < infinity ? Expr(end) : Expr(); }

}  // namespace

Support::Support(const Constraint& kind)
    : kind(kind),
      low(finite_end(kind.low)),
      high(finite_end(kind.high)),
      joint(kind.joint),
      discrete(kind.whole) {}

Support Support::widened_by(int rank) const {
  Support wider = *this;
  wider.kind.event_rank += rank;
  return wider;
}

Support Support::with_finite_ends() const {
  Support same = *this;
  same.has_finite_ends = true;
  return same;
}

Expr Support::closed_end(bool is_low) const {
  if (is_low) return kind.has_low ? low : Expr();
  return kind.has_high ? high : Expr();
}

// An end that is a tensor may turn out infinite, and an infinity is never part of such a range.
Expr Support::is_below(const Expr& x) const {
  const double lowest = -largest_finite(x.dtype());
  if (!low.defined()) return high.defined() && !kind.has_low ? x < lowest : Expr();
  return kind.has_low ? x < (has_finite_ends ? low : maximum(low, lowest)) : x <= low;
}

Expr Support::is_above(const Expr& x) const {
  const double highest = largest_finite(x.dtype());
  if (!high.defined()) return low.defined() && !kind.has_high ? x > highest : Expr();
  return kind.has_high ? x > (has_finite_ends ? high : minimum(high, highest)) : x >= high;
}

Expr Support::excludes(const Expr& x) const {
  Expr outside = either(is_below(x), is_above(x));
  if (kind.whole) outside = either(outside, floor(x) < x);
  if (joint) outside = either(outside, !joint(x));
  if (!outside.defined() || (event_rank() == 0 && !joint)) return outside;
  return any_event(broadcast_like(outside, x), event_rank()) && !any_event(isnan(x), event_rank());
}

Expr Support::contains(const Expr& value) const {
  const Expr x = as_real(value), outside = excludes(x), inside = all_event(kind.in_range(x), event_rank());
  return outside.defined() ? inside && !outside : inside;
}

Transform Support::onto() const {
  if (discrete || (joint && kind.transform == nullptr))
    fail("no transform maps onto the set '{}'", kind.name);
  if (joint) {
    const Transform first = transform_named(kind.transform);
    return kind.second_transform == nullptr ? first
                                            : ChainTransform({first, transform_named(kind.second_transform)});
  }
  if ((low.defined() && kind.low == -infinity) || (high.defined() && kind.high == infinity))
    return TransformOf<IntervalMap>(lowest(), highest());
  if (low.defined() && high.defined())
    return ChainTransform({SigmoidTransform(), AffineTransform(low, high - low)});
  if (high.defined()) return ChainTransform({ExpTransform(), AffineTransform(high, -1)});
  if (!low.defined()) return ChainTransform();
  if (kind.low == 0) return ExpTransform();
  return ChainTransform({ExpTransform(), AffineTransform(low, 1)});
}

Support between(const Expr& low, const Expr& high) {
  Support support = at_least(low);
  support.kind.has_high = true;
  support.high = high;
  return support;
}

Support at_least(const Expr& low) {
  Support support(Constraint{.name = "interval", .has_low = true});
  support.low = low;
  return support;
}

Support whole_between(const Expr& low, const Expr& high) {
  Support support = between(low, high);
  support.kind.name = "integer_interval";
  support.kind.whole = support.discrete = true;
  return support;
}

Support positions_of(const Expr& like) {
  Support support = whole_between(0, size(like, -1) - 1);
  support.kind.name = "class_index";
  support.indices = true;
  return support;
}

Expr masked(const Expr& condition, const Expr& value, const Expr& otherwise) {
  return condition.defined() ? where(condition, value, otherwise) : otherwise;
}

Expr either(const Expr& a, const Expr& b) {
  if (a.defined() && b.defined()) return a || b;
  return a.defined() ? a : b;
}

}  // namespace variate
