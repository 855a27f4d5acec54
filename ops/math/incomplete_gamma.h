#pragma once
// The regularised incomplete gamma function in log space, in float64.

#include "variate/ops/math/gamma.h"
#include "variate/ops/math/tail.h"

namespace variate::math {

/// log P for a small shape, as a sum of terms proportional to a, so that Q keeps its digits while P nears 1.
template <class S, class T>
Tail<S> small_gamma_tail(S a, T x, Mask<T> active) {
  T power = T(1);
  const S sum = a * sum_series(S(0), active, [&](T n) {
                  power = power * (-x / n);
                  return power / (a + n);
                });
  return {a * log(x) - lgamma1p(a) + log1p(sum), (sum + T(1)) * (exp(x) / a), Mask<T>(false)};
}

/// P over x times the density: 1 / a + x / (a (a + 1)) + ...
template <class S, class T>
S gamma_series(S a, T x, Mask<T> active) {
  S term = T(1) / a;
  return sum_series(term, active, [&](T n) { return term = term * (x / (a + n)); });
}

/// Q over x times the density, by Legendre's continued fraction.
template <class S, class T>
S gamma_fraction(S a, T x, Mask<T> active) {
  const S start = (x - a) + T(1);
  return T(1) / continued_fraction(start, active, [&](T n) {
           return FractionTerm<S>{(a - n) * n, start + T(2) * n};
         });
}

/// Either tail over x times the density, as an integral in u = |log(t / x)|.
template <class S, class T>
S gamma_quadrature(S a, T x, Mask<T> upper) {
  const T direction = select(upper, T(1), T(-1));
  return integrate_tail((x - a) * direction, S(x), [&](T u) { return small_expm1mx(direction * u); });
}

template <class S, class T>
[[gnu::noinline]] Tail<S> gamma_tail(S a, T x) {
  const T shape = plain(a);
  const auto inside = shape > T(0) && shape < T(infinity) && x > T(0) && x < T(infinity);
  const auto lower = x < max(shape + T(1), T(1.5));
  const auto small = inside && lower && shape < T(0.5);
  const auto central = inside && shape >= T(quadrature_shape) && abs(x - shape) < T(0.5) * shape;
  const auto series = inside && lower && !small && !central, fraction = inside && !lower && !central;

  Tail<S> tail{S(0), S(1), !lower};
  if (any(series)) tail.ratio = gamma_series(a, x, series);
  if (any(fraction)) tail.ratio = select(fraction, gamma_fraction(a, x, fraction), tail.ratio);
  if (any(central)) tail.ratio = select(central, gamma_quadrature(a, x, tail.upper), tail.ratio);
  if (!all(small)) {
    const S log_peak = T(0.5) * log(a) - T(log_sqrt_two_pi) - stirling_remainder(a);
    tail.log_mass = log_peak + log(tail.ratio) - deviance(a, S(x));
  }
  if (any(small)) tail = choose(small, small_gamma_tail(a, x, small), tail);
  if (all(inside)) return tail;

  const auto below = (x == T(0) && shape > T(0)) || (shape == T(infinity) && x >= T(0) && x < T(infinity));
  const auto above =
      (x == T(infinity) && shape >= T(0) && shape < T(infinity)) || (shape == T(0) && x > T(0));
  return choose(inside, tail, empty_tail(below || above, select(below, T(1) / a, S(T(1) / x)), above));
}

/// The derivative in x of log P, or of log Q where `upper`.
template <class T>
T log_gamma_tail_rate(T a, T x, Mask<T> upper) {
  const T rate = select(x == T(infinity), select(upper, T(1), T(0)), hazard(gamma_tail(a, x), upper, abs(x)));
  return select(upper, -select(x == T(0), density_at_zero(a, T(1)), rate), rate);
}

/// d(log x)/da of a gamma draw, in float32: a fitted surface, the same for every shape.
template <class T>
VARIATE_INLINE T fitted_log_draw_slope(T a, T x, T log_x_over_m, T inverse_m) {
  const T m = a + T(1), inverse_sum = T(1) / (x + m), w = (x - m) * inverse_sum,
          u = fma(T(2), inverse_m, T(-1));
  T rows[8];
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) {
    rows[i] =
        fma(polynomial(u, fitted::draw_slope_g[i]), log_x_over_m, polynomial(u, fitted::draw_slope_f[i]));
  }
  return estrin(w, rows) * (m * inverse_sum) / a;
}

/// dx/da of a Gamma(a, 1) draw x.
template <class S, class T>
S gamma_draw_slope(S a, T x) {
  S log_slope;
  if constexpr (is_single<T>) {
    const T inverse_m = T(1) / (a + T(1));
    log_slope = fitted_log_draw_slope(a, x, log(x * inverse_m), inverse_m);
  } else {
    log_slope = implicit_slope(gamma_tail(variable(a), x));
  }
  return select(x == T(0), S(0), log_slope * x);
}

/// d(log x)/da of the same draw.
template <class S, class T>
S gamma_log_draw_slope(S a, T log_x) {
  if constexpr (is_single<T>) {
    return fitted_log_draw_slope(a, exp(log_x), log_x - log1p(a), T(1) / (a + T(1)));
  } else {
    const T nearer = max(log_x, T(-exponential_tail_start));
    return implicit_slope(gamma_tail(variable(a), exp(nearer))) + (nearer - log_x) / a;
  }
}

}  // namespace variate::math
