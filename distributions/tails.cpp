// The four tails from any one of them, and the mass between two points.

#include <cmath>

#include "variate/distributions/derivation.h"

namespace variate {
namespace {

using State = Distribution::State;

bool is_logarithm(Method tail) { return tail == Method::log_cdf || tail == Method::log_survival_function; }
bool is_lower(Method tail) { return tail == Method::cdf || tail == Method::log_cdf; }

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

/// A tail that comes from a logarithm has lost its one-sided slope at an end where that is -inf.
Expr with_slopes_at_ends(const State& d, bool lower, const Expr& x, Expr mass) {
  if (d.support.discrete || !d.has(Method::prob)) return mass;
  for (const bool is_low : {true, false}) {
    const Expr& end = is_low ? d.support.low : d.support.high;
    if (!end.defined() || !(is_low ? d.support.kind.has_low : d.support.kind.has_high)) continue;
    const Expr change = strong_multiply(stop_gradient(d.prob(end)), lower ? x - end : end - x);
    // The change is 0 at the end, so only a gradient needs the density there.
    mass = where(x == end, same_value(full_like(change, is_low == lower ? 0 : 1), change), mass);
  }
  return mass;
}

/// Each way is tried before those that would lose more digits.
Expr tail_inside(const State& d, Method which, const Expr& x) {
  if (d.owns(which)) return own_tail(d, which, x);
  const bool lower = is_lower(which);
  const Method near = tail_of(lower, false), log_near = tail_of(lower, true);
  const Method far = tail_of(!lower, false), log_far = tail_of(!lower, true);
  if (!is_logarithm(which)) {
    if (d.owns(log_near)) return with_slopes_at_ends(d, lower, x, exp(own_tail(d, log_near, x)));
    if (d.owns(log_far)) return with_slopes_at_ends(d, lower, x, 0 - expm1(own_tail(d, log_far, x)));
    return 1 - own_tail(d, far, x);
  }
  if (d.owns(log_far)) return log1mexp(own_tail(d, log_far, x));
  if (!d.owns(far)) return log(own_tail(d, near, x));
  Expr from_far = log1p(-own_tail(d, far, x));
  if (!d.owns(near)) return from_far;
  const Expr mass = own_tail(d, near, x);
  return where(mass < 0.5, log(mass), from_far);
}

/// A tail that has no slope at an infinite x, whatever its formula makes of one.
Expr tail_at_end(const State& d, Method which, const Expr& x) {
  return where(x == -infinity, tail_below_support(which),
               where(x == infinity, tail_above_support(which), d.tail(which, x)));
}

}  // namespace

Method opposite_tail(Method tail) { return tail_of(!is_lower(tail), is_logarithm(tail)); }

double sliver_width(DType dtype) { return std::cbrt(unit_step(dtype)); }

double tail_below_support(Method tail) {
  const double mass = is_lower(tail) ? 0 : 1;
  return is_logarithm(tail) ? std::log(mass) : mass;
}

Expr State::tail(Method which, const Expr& x) const {
  const State* other = lender(which);
  if (!owns(which) && other != nullptr) return other->tail(which, x);
  if (family.masks_itself) return tail_inside(*this, which, x);
  const Expr at = support.kind.whole ? floor(x) : x;
  const Expr above = support.kind.whole ? at >= support.highest() : support.is_above(at);
  Expr inside = tail_inside(*this, which, formula_argument(at));
  if (support.indices) inside = where(isnan(x), not_a_number, inside);
  return masked(support.is_below(at), tail_below_support(which),
                masked(above, tail_above_support(which), inside));
}

Expr State::log_prob_between(const Expr& low, const Expr& high) const {
  if (owns(Method::log_prob_between)) return family.log_prob_between(law, low, high);
  if (const State* other = lender(Method::log_prob_between); other != nullptr && !owns_a_tail()) {
    return other->log_prob_between(low, high);
  }
  // The difference of the two tails on the side where they are smaller.
  const Expr below_high = tail_at_end(*this, Method::log_cdf, high);
  const Expr above_low = tail_at_end(*this, Method::log_survival_function, low);
  const Expr on_left = below_high < above_low, outer = where(on_left, below_high, above_low);
  const Expr inner = where(on_left, tail_at_end(*this, Method::log_cdf, low),
                           tail_at_end(*this, Method::log_survival_function, high));
  const Expr gap = inner - outer;
  Expr mass = where(outer == -infinity || gap > 0, -infinity, outer + log1mexp(gap));

  // Over a sliver the tails cancel, but the density is nearly constant.
  const double sliver = sliver_width(low.dtype());
  const Expr is_thin = gap > -sliver;
  // Windows that share an end then share no density, and each can be skipped where it is not thin.
  const auto density = [&](const Expr& x) { return log_prob(where(is_thin, x, 0)); };
  const auto over_sliver = [&](const Expr& first, const Expr& middle, const Expr& last, const Expr& width) {
    const Expr is_flat = abs(density(first) - middle) < sliver && abs(density(last) - middle) < sliver;
    return where(is_thin && is_flat, middle + log(width), mass);
  };
  if (support.kind.whole && has(Method::log_prob)) {
    const Expr first = floor(low) + 1, last = floor(high), count = last - floor(low),
               centre = first / 2 + last / 2;
    const Expr middle = density(floor(centre)) / 2 + density(ceil(centre)) / 2;
    mass = where(count == 1, log_prob(last), over_sliver(first, middle, last, count));
  }
  if (!support.discrete && has(Method::log_prob)) {
    mass = over_sliver(low, density(low / 2 + high / 2), high, high - low);
  }
  return where(isnan(low) || isnan(high), not_a_number, where(low >= high, -infinity, mass));
}

}  // namespace variate
