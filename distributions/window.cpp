#include "variate/distributions/window.h"

#include <cmath>

#include "variate/distributions/derivation.h"

namespace variate {
namespace {

using State = Distribution::State;

/// A tail that has no slope at an infinite x, whatever its formula makes of one.
Expr tail_at_end(const State& d, Method which, const Expr& x) {
  return where(x == -infinity, tail_below_support(which),
               where(x == infinity, tail_above_support(which), d.tail(which, x)));
}

Expr log_window(const State& d, const Expr& low, const Expr& high) {
  if (const State* other = d.lender(Method::log_prob_between); other != nullptr && !d.owns_a_tail()) {
    return other->log_prob_between(low, high);
  }
  // The difference of the two tails on the side where they are smaller.
  const Expr below_high = tail_at_end(d, Method::log_cdf, high);
  const Expr above_low = tail_at_end(d, Method::log_survival_function, low);
  const Expr on_left = below_high < above_low, outer = where(on_left, below_high, above_low);
  const Expr inner = where(on_left, tail_at_end(d, Method::log_cdf, low),
                           tail_at_end(d, Method::log_survival_function, high));
  const Expr gap = inner - outer;
  Expr mass = where(outer == -infinity || gap > 0, -infinity, outer + log1mexp(gap));

  // Over a sliver the tails cancel, but the density is nearly constant.
  const double sliver = sliver_width(low.dtype());
  const Expr is_thin = gap > -sliver;
  // Windows that share an end then share no density, and each can be skipped where it is not thin.
  const auto density = [&](const Expr& x) { return d.log_prob(where(is_thin, x, 0)); };
  const auto over_sliver = [&](const Expr& first, const Expr& middle, const Expr& last, const Expr& width) {
    const Expr is_flat = abs(density(first) - middle) < sliver && abs(density(last) - middle) < sliver;
    return where(is_thin && is_flat, middle + log(width), mass);
  };
  if (d.support.kind.whole && d.has(Method::log_prob)) {
    const Expr first = floor(low) + 1, last = floor(high), count = last - floor(low),
               centre = first / 2 + last / 2;
    const Expr middle = density(floor(centre)) / 2 + density(ceil(centre)) / 2;
    mass = where(count == 1, d.log_prob(last), over_sliver(first, middle, last, count));
  }
  if (!d.support.discrete && d.has(Method::log_prob)) {
    mass = over_sliver(low, density(low / 2 + high / 2), high, high - low);
  }
  return where(isnan(low) || isnan(high), not_a_number, where(low >= high, -infinity, mass));
}

/// A count's tails cancel too often. Those of a family made of others are large graphs, which nesting would
/// multiply.
template <class Tails>
Window plain_window(const Tails& d, const FamilyDefinition& family, const Support& support, const Expr& low,
                    const Expr& high) {
  if (support.discrete || is_made_of_others(family)) return {{0.0, 0.0}, {0.0, 0.0}, 0.0, false};
  const auto cut = [&](const Expr& x) {
    return Cut{d.tail(Method::cdf, x), d.tail(Method::survival_function, x)};
  };
  const Cut first = cut(low), last = cut(high);
  const Expr on_left = last.below < first.above, outer = where(on_left, last.below, first.above);
  const Expr mass = outer - where(on_left, first.below, last.above);
  return {first, last, mass, mass > sliver_width(mass.dtype()) * outer + least_substantial(mass.dtype())};
}

}  // namespace

Window Window::of(const Distribution& d, const Expr& low, const Expr& high) {
  return plain_window(d, d.family(), d.support(), low, high);
}

Expr Window::unless_plain(const Expr& from, const Expr& to,
                          const std::function<Expr(const Expr&, const Expr&)>& by_logarithms) const {
  return by_logarithms(where(is_plain, -infinity, from), where(is_plain, infinity, to));
}

Expr Window::log_mass(const Expr& otherwise) const {
  return where(is_plain, log_share(mass, low.below + high.above), otherwise);
}

double least_substantial(DType dtype) { return unit_step(dtype) * unit_step(dtype); }

Expr log_share(const Expr& part, const Expr& rest) { return 0 - log1p(rest / part); }

double sliver_width(DType dtype) { return std::cbrt(unit_step(dtype)); }

Expr State::log_prob_between(const Expr& low, const Expr& high) const {
  if (owns(Method::log_prob_between)) return family.log_prob_between(law, low, high);
  // Censored data is mostly windows that are empty or have no end. They need one tail at most.
  const Expr is_empty = low >= high, is_simple = is_empty || high == infinity;
  const Expr simple = where(is_empty, -infinity, tail_at_end(*this, Method::log_survival_function, low));
  Window window = plain_window(*this, family, support, low, high);
  window.is_plain = window.is_plain || is_simple;
  const auto by_logarithms = [&](const Expr& from, const Expr& to) { return log_window(*this, from, to); };
  return where(is_simple, simple, window.log_mass(window.unless_plain(low, high, by_logarithms)));
}

}  // namespace variate
