#include "variate/distributions/root_finding.h"

#include <cmath>
#include <limits>

#include "variate/core/autodiff.h"
#include "variate/core/subgraph.h"
#include "variate/distributions/formula.h"
#include "variate/ops/control.h"

namespace variate {
namespace {

/// Most roots are of the size of their bracket, so the first passes halve it in the plain way.
constexpr int plain_passes = 10;

/// A point with about as many floats between it and either end.
Expr float_midpoint(const Expr& low, const Expr& high) {
  const double tiniest = low.dtype() == DType::float32 ? std::numeric_limits<float>::denorm_min()
                                                       : std::numeric_limits<double>::denorm_min();
  const Expr small = maximum(minimum(abs(low), abs(high)), tiniest), large = maximum(abs(low), abs(high));
  const Expr geometric = sign(low + high) * sqrt(small) * sqrt(large);
  return where(low < 0 && high > 0, 0, where(large > 4 * small, geometric, low + (high - low) / 2));
}

/// The ends in the shape and dtype of the guess, and finite.
std::pair<Expr, Expr> finite_ends(const Search& search) {
  const double largest = largest_finite(search.guess.dtype());
  return {full_like(search.guess, maximum(search.low, -largest)),
          full_like(search.guess, minimum(search.high, largest))};
}

/// Runs `body` until the first value, a mask, is false everywhere, and gives the second.
Expr iterate(const std::function<Exprs(const Exprs&)>& body, Exprs start) {
  start.insert(start.begin(), broadcast_like(true, start[0]));
  return stop_gradient(while_loop([](const Exprs& state) { return any(state[0]); }, body, start)[1]);
}

}  // namespace

Expr find_root(const Curve& curve, const Search& search, const Expr& tolerance) {
  const auto step = [&](const Exprs& state) -> Exprs {
    const Expr &active = state[0], &x = state[1], &last_step = state[4], &pass = state[5];
    const Tangent at = curve(x);
    const Expr low = where(at.value < 0, x, state[2]), high = where(at.value > 0, x, state[3]);
    const Expr newton = x - at.value / at.slope, newton_step = abs(newton - x),
               is_inside = within(newton, low, high);
    const Expr is_plain = pass < plain_passes && high - low < std::sqrt(largest_finite(x.dtype())) / 2;
    const Expr middle = where(is_plain, low + (high - low) / 2, float_midpoint(low, high));
    const Expr next = where(is_inside && newton_step <= last_step / 2, newton, middle);

    const Expr is_close = abs(at.value) <= tolerance && (is_inside || newton == x);
    const Expr is_exact = at.value == 0, is_lost = isnan(at.value), has_no_room = !within(next, low, high);
    const Expr best = where(is_lost, not_a_number, where(is_exact, x, where(is_close, newton, next)));
    const Expr goes_on = active && !(is_close || is_exact || is_lost || has_no_room);
    return {goes_on, where(active, best, x), low, high, abs(next - x), pass + 1};
  };
  const auto [low, high] = finite_ends(search);
  const Expr first = where(within(search.guess, low, high), search.guess, float_midpoint(low, high));
  return iterate(step, {first, low, high, full_like(first, infinity), cast(0, DType::int32)});
}

Expr find_first(const std::function<Expr(const Expr& k)>& reached, const Search& search) {
  // The answer is in (low, high]. Strides double away from the guess until the midpoint is nearer.
  const auto step = [&](const Exprs& state) -> Exprs {
    const Expr &active = state[0], &probe = state[3], &stride = state[4];
    const Expr is_reached = reached(probe);
    const Expr high = where(active && is_reached, probe, state[1]), low = where(is_reached, state[2], probe);
    const Expr middle = floor(low / 2 + high / 2);
    const Expr next = where(is_reached, maximum(high - stride, middle), minimum(low + stride, middle));
    return {active && within(middle, low, high), high, low, next, 2 * stride};
  };
  const auto [low, high] = finite_ends(search);
  const Expr first = clip(where(isfinite(search.guess), floor(search.guess), 0), low, high);
  return iterate(step, {high, low - 1, first, full_like(first, 1)});
}

Expr as_implicit_function(const Expr& root, const Curve& curve) {
  // Tracing turns the curve's tensors into separate parameters, even where one was computed from another.
  const Traced traced = trace(types_of({root}), [&](const Exprs& x) {
    const Tangent at = curve(x[0]);
    return Exprs{at.value, at.slope};
  });
  const Subgraph& tangent = *traced.subgraph;
  Exprs inputs, params;
  for (std::size_t i = 0; i < traced.captures.size(); ++i) {
    if (!is_float(traced.captures[i].dtype())) continue;
    inputs.push_back(traced.captures[i]);
    params.push_back(tangent.params[i + 1]);
  }
  // dx = -(change of the value) / slope. A root at the very end of the curve's range stays there.
  const Expr g = placeholder(root.type());
  const Expr &value = tangent.results[0], &slope = tangent.results[1];
  const Expr weight = where(isfinite(value), -strong_divide(g, slope), 0);
  const Subgraph slopes{joined({g}, tangent.params), gradients({widened(value, weight)}, params, {weight})};
  return custom_gradient(stop_gradient(root), inputs, [&](const Expr& incoming, const Expr& x) {
    return slopes(joined({incoming, x}, traced.captures));
  });
}

}  // namespace variate
