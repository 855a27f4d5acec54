#pragma once
// The regularised incomplete beta function in log space, in float64. A point is x with y = 1 - x, so that
// neither end loses digits, and `gap` is a y - b x, its distance below the mean times a + b.

#include "variate/ops/math/gamma.h"
#include "variate/ops/math/tail.h"

namespace variate::math {

/// log(x^a y^b / B(a, b)), the density of logit x.
template <class S, class T>
S log_logit_density(S a, S b, T x, T y, S gap) {
  const S n = a + b;
  const S log_peak = T(0.5) * (log(b) + log_ratio(a, n)) - T(log_sqrt_two_pi) -
                     (stirling_remainder(a) + stirling_remainder(b) - stirling_remainder(n));
  return log_peak - deviance(a, n * x, gap) - deviance(b, n * y, -gap);
}

/// The lower tail for a small a, as a sum of terms proportional to a, so that the upper one keeps its digits.
template <class S, class T>
Tail<S> small_beta_tail(S a, S b, T x, Mask<T> active) {
  S power(1);
  const S sum = a * sum_series(S(0), active, [&](T n) {
                  power = power * ((n - b) * (x / n));
                  return power / (a + n);
                });
  const S log_mass = a * log(x) + lgamma_rise(b, a) - lgamma1p(a) + log1p(sum);
  return {log_mass, (sum + T(1)) * exp(b * -log1p(-x)) / a, Mask<T>(false)};
}

/// The lower tail over the density of logit x, by the even part of the usual continued fraction. Written with
/// the gap, as DiDonato and Morris do, its terms do not cancel at large shapes.
template <class S, class T>
S beta_fraction(S a, S b, T x, T y, S gap, Mask<T> active) {
  S inverse = T(1) / (a + T(1));
  const S start = a * inverse * (gap + T(1));
  return T(1) / continued_fraction(start, active, [&](T m) {
           const S shared = (b - m) * inverse * (m * x);
           const S numerator = (a + (m - T(1))) * inverse * ((a + b + (m - T(1))) * x) * shared;
           inverse = T(1) / (a + fma(T(2), m, T(1)));
           return FractionTerm<S>{numerator,
                                  fma((a + m) * inverse, gap + fma(m, T(1) + y, T(1)), shared + m)};
         });
}

/// The same ratio, as an integral in the distance u below logit x.
template <class S, class T>
S beta_quadrature(S a, S b, T x, T y, S gap) {
  // The exponent has two equal forms, and that in the smaller of x and y does not cancel.
  const T direction = select(x < y, T(-1), T(1)), nearer = min(x, y), variance = x * y,
          unit = T(1) / variance;
  return integrate_tail(gap, (a + b) * variance, [&](T u) {
    const T excess = small_expm1mx(direction * u);
    return fma(nearer, excess, log1pmx(nearer * fma(direction, u, excess))) * unit;
  });
}

template <class S, class T>
VARIATE_INLINE Tail<S> lower_beta_tail(S a, S b, T x, T y, Mask<T> inside) {
  const S gap = a * y - b * x;
  const T least = min(plain(a), plain(b));
  const auto small = inside && plain(a) < T(0.5);
  const auto central = inside && least >= T(quadrature_shape) && plain(gap) < T(0.5) * least;
  const auto fraction = inside && !small && !central;

  Tail<S> tail{S(0), S(1), Mask<T>(false)};
  if (any(fraction)) tail.ratio = beta_fraction(a, b, x, y, gap, fraction);
  if (any(central)) tail.ratio = select(central, beta_quadrature(a, b, x, y, gap), tail.ratio);
  if (!all(small)) tail.log_mass = log_logit_density(a, b, x, y, gap) + log(tail.ratio);
  return any(small) ? choose(small, small_beta_tail(a, b, x, small), tail) : tail;
}

/// A tail of Beta(a, b) at the point whose odds are weight : other_weight.
template <class S, class T>
[[gnu::noinline]] Tail<S> beta_tail(S a, S b, T weight, T other_weight) {
  const T total = weight + other_weight;
  const T x = select(weight == T(infinity), T(1), weight / total);
  const T y = select(other_weight == T(infinity), T(1), other_weight / total);
  const auto valid = min(plain(a), plain(b)) >= T(0) && plain(a + b) > T(0) && plain(a + b) < T(infinity) &&
                     min(weight, other_weight) >= T(0) && x + y < T(2);
  // A shape of 0 puts all the mass at its end.
  const auto below = x == T(0) || (plain(b) == T(0) && y > T(0)),
             above = !below && (y == T(0) || plain(a) == T(0));
  const auto inside = valid && !below && !above;
  const auto upper = above || (inside && x * (plain(b) + T(1)) > y * (plain(a) + T(1)));

  const S near_shape = select(upper, b, a);
  Tail<S> tail =
      lower_beta_tail(near_shape, select(upper, a, b), select(upper, y, x), select(upper, x, y), inside);
  if (!all(inside)) tail = choose(inside, tail, empty_tail(valid, T(1) / near_shape, upper));
  tail.upper = upper;
  return tail;
}

/// A tail of Beta(a, b) at logit x = t, for |t| <= exponential_tail_start.
template <class S, class T>
Tail<S> beta_tail_at_logit(S a, S b, T t) {
  return beta_tail(a, b, exp(t), T(1));
}

/// d(logit x)/da of a Beta(a, b) draw with logit x = t.
template <class S, class T>
S beta_logit_slope(S a, S b, T t) {
  const T floor = max(t, T(-exponential_tail_start)), nearer = min(floor, T(exponential_tail_start));
  return implicit_slope(beta_tail_at_logit(variable(a), variable(b, false), nearer)) + (floor - t) / a;
}

}  // namespace variate::math
