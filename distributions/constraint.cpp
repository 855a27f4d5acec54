#include "variate/distributions/constraint.h"

#include <fmt/ranges.h>

#include <array>

#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/distributions/matrices.h"
#include "variate/distributions/registry.h"
#include "variate/distributions/support.h"
#include "variate/distributions/transforms/elementary.h"

namespace variate {
namespace {

/// How far rounding may take a sum of float32 numbers from 1.
constexpr double rounding = 1e-5;

constexpr std::array named_constraints{&real,
                                       &nonzero,
                                       &extended_real,
                                       &positive,
                                       &extended_positive,
                                       &nonnegative,
                                       &unit_interval,
                                       &open_unit_interval,
                                       &nonnegative_integer,
                                       &zero_or_one,
                                       &real_vector,
                                       &positive_vector,
                                       &simplex,
                                       &one_hot_vector,
                                       &weight_vector,
                                       &logit_vector,
                                       &real_matrix,
                                       &positive_definite,
                                       &invertible_lower_triangular,
                                       &lower_cholesky,
                                       &correlation_cholesky};

/// Where x is lower triangular, with a diagonal that passes.
Expr is_lower(const Expr& x, const Expr& passes) {
  expect_square(x);
  const Expr column = iota(x, -1), row = per_event(column, 1);
  return row > column || where(row == column, passes, x == 0);
}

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

Expr is_nonzero(const Expr& x) { return x != 0; }
Expr sums_to_one(const Expr& x) { return abs(sum(x, -1, true) - 1) <= rounding; }
Expr has_positive_entry(const Expr& x) { return max(x, -1, true) > 0; }
Expr has_finite_entry(const Expr& x) { return max(x, -1, true) > -infinity; }

/// The first element to fail is one that breaks the symmetry, or the first pivot that is not positive.
Expr is_positive_definite(const Expr& x) {
  expect_square(x);
  const Expr is_symmetric = abs(x - matrix_transpose(x)) <= rounding * max(abs(x), {-2, -1}, true);
  return is_symmetric && !isnan(cholesky_or_nan(x));
}

Expr is_invertible_lower(const Expr& x) { return is_lower(x, x != 0); }
Expr is_cholesky_factor(const Expr& x) { return is_lower(x, x > 0); }
Expr is_correlation_factor(const Expr& x) { return is_cholesky_factor(x) && sums_to_one(square(x)); }

Expr Constraint::in_range(const Expr& x) const {
  Expr inside;
  if (!has_low && !has_high) {
    inside = low == -infinity && high == infinity ? isfinite(x) : within(x, low, high);
  } else if (has_low && low == -infinity) {
    inside = has_high ? x <= high : x < high;
  } else if (has_high && high == infinity) {
    inside = has_low ? x >= low : x > low;
  } else {
    inside = (has_low ? x >= low : x > low) && (has_high ? x <= high : x < high);
  }
  return whole ? inside && floor(x) == x : inside;
}

Expr Constraint::holds(const Expr& x) const {
  return all_event(joint != nullptr ? in_range(x) && joint(x) : in_range(x), event_rank);
}

Transform Constraint::onto() const { return Support(*this).onto(); }

const Constraint& constraint_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Constraint* constraint : named_constraints) {
    if (names.emplace_back(constraint->name) == name) return *constraint;
  }
  fail_unknown("constraint", name, {names.begin(), names.end()});
}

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

// An end that is a tensor may turn out infinite, and an infinity is never part of such a range.
Expr Support::is_below(const Expr& x) const {
  if (!low.defined()) return high.defined() && !kind.has_low ? x == -infinity : Expr();
  return kind.has_low ? x < maximum(low, -largest_finite(x.dtype())) : x <= low;
}

Expr Support::is_above(const Expr& x) const {
  if (!high.defined()) return low.defined() && !kind.has_high ? x == infinity : Expr();
  return kind.has_high ? x > minimum(high, largest_finite(x.dtype())) : x >= high;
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
