// The four tails from any one of them.

#include <cmath>

#include "variate/distributions/derivation.h"

namespace variate {
namespace {

using State = Distribution::State;

Method tail_of(bool lower, bool logarithm) {
  if (lower) return logarithm ? Method::log_cdf : Method::cdf;
  return logarithm ? Method::log_survival_function : Method::survival_function;
}

Expr own_tail(const State& d, Method which, const Expr& x) {
  if (d.family.tail != nullptr) return d.family.tail(d.law, which, x);
  switch (which) {
    case Method::cdf: return d.family.cdf(d.law, x);
    case Method::log_cdf: return d.family.log_cdf(d.law, x);
    case Method::survival_function: return d.family.survival_function(d.law, x);
    default: return d.family.log_survival_function(d.law, x);
  }
}

/// One tail from the logarithm of either.
Expr from_logarithm(const State& d, Method which, Method logarithm, const Expr& x) {
  const Expr own = own_tail(d, logarithm, x);
  Expr mass = is_lower(which) == is_lower(logarithm) ? exp(own) : 0 - expm1(own);
  const Expr end = d.support.closed_end(is_lower(logarithm));
  if (d.support.discrete || !end.defined() || !d.has(Method::prob)) return mass;
  return with_slope_at_end(which, mass, x, {end, is_lower(logarithm), d.prob(end)});
}

/// Each way is tried before those that would lose more digits.
Expr tail_inside(const State& d, Method which, const Expr& x) {
  if (d.owns(which)) return own_tail(d, which, x);
  const bool lower = is_lower(which);
  const Method near = tail_of(lower, false), log_near = tail_of(lower, true);
  const Method far = tail_of(!lower, false), log_far = tail_of(!lower, true);
  if (!is_logarithm(which)) {
    if (d.owns(log_near)) return from_logarithm(d, which, log_near, x);
    if (d.owns(log_far)) return from_logarithm(d, which, log_far, x);
    return 1 - own_tail(d, far, x);
  }
  if (d.owns(log_far)) return log1mexp(own_tail(d, log_far, x));
  if (!d.owns(far)) return log(own_tail(d, near, x));
  Expr from_far = log1p(-own_tail(d, far, x));
  if (!d.owns(near)) return from_far;
  const Expr mass = own_tail(d, near, x);
  return where(mass < 0.5, log(mass), from_far);
}

}  // namespace

Method opposite_tail(Method tail) { return tail_of(!is_lower(tail), is_logarithm(tail)); }

double tail_below_support(Method tail) {
  const double mass = is_lower(tail) ? 0 : 1;
  return is_logarithm(tail) ? std::log(mass) : mass;
}

Expr with_slope_at_end(Method tail, const Expr& mass, const Expr& x, const End& end) {
  const Expr change = strong_multiply(stop_gradient(end.density), is_lower(tail) ? x - end.at : end.at - x);
  // The change is 0 at the end, so only a gradient needs the density there.
  const double there = end.is_low ? tail_below_support(tail) : tail_above_support(tail);
  return where(x == end.at, same_value(full_like(change, there), change), mass);
}

Expr State::tail(Method which, const Expr& x) const {
  const State* other = lender(which);
  if (!owns(which) && other != nullptr) return other->tail(which, x);
  if (family.masks_itself) return tail_inside(*this, which, x);
  const Expr at = support.kind.whole ? floor(x) : x;
  const Expr above = support.kind.whole ? at >= support.highest() : support.is_above(at);
  Expr inside = tail_inside(*this, which, formula_argument(at));
  if (support.indices) inside = where(isnan(x), not_a_number, inside);
  const Expr below = support.is_below(at), first = tail_below_support(which),
             last = tail_above_support(which);
  return masked(either(below, above), above.defined() ? masked(below, first, last) : first, inside);
}

}  // namespace variate
