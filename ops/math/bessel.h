#pragma once
// The scaled Bessel functions I0 and I1, and the slope of a von Mises draw.

#include "variate/ops/math/dual.h"
#include "variate/ops/math/fitted_gamma.h"

namespace variate::math {

/// Polynomials in x^2 serve below this, and polynomials in 1 / x above.
inline constexpr double bessel_split = 12;

template <class T>
T i0e(T x) {
  const T size = abs(x), t = T(1) / size, far = sqrt(t) * polynomial(t, fitted::far_i0);
  const auto near = size < T(bessel_split);
  return any(near) ? select(near, exp(-size) * polynomial(x * x, fitted::near_i0), far) : far;
}

template <class T>
T i1e(T x) {
  const T size = abs(x), t = T(1) / size;
  const T ratio = fma(-t, polynomial(t, fitted::far_bessel_gap), T(1));
  const T far = copysign(sqrt(t) * polynomial(t, fitted::far_i0) * ratio, x);
  const auto near = size < T(bessel_split);
  return any(near) ? select(near, exp(-size) * (T(0.5) * x) * polynomial(x * x, fitted::near_i1), far) : far;
}

/// 1 - I1(k) / I0(k) for k >= 0.
template <class S>
[[gnu::noinline]] S von_mises_variance(S k) {
  using T = Plain<S>;
  const auto near = plain(k) < T(bessel_split);
  S result(0);
  if (any(near))
    result = T(1) - T(0.5) * k * polynomial(k * k, fitted::near_i1) / polynomial(k * k, fitted::near_i0);
  if (!all(near)) {
    const S t = T(1) / k;
    result = select(near, result, t * polynomial(t, fitted::far_bessel_gap));
  }
  return select(plain(k) < T(0), k * T(not_a_number), result);
}

/// The derivative of that. The ratio A = I1 / I0 obeys A' = 1 - A^2 - A / k, which cancels near 0 and far
/// out.
template <class T>
T von_mises_variance_slope(T k, T variance) {
  const T slope = fma(variance, variance - T(2), (T(1) - variance) / k);
  const auto moderate = k > T(0.125) && k < T(bessel_split);
  return all(moderate) ? slope : select(moderate, slope, von_mises_variance(variable(k)).slope);
}

/// dx/dk of a VonMises(0, k) draw x, in float64.
///
/// With h(t) = 1 - cos t and its mean V, this is the integral of (V - h(t)) e^(k (h(x) - h(t))) from x to
/// either 0 or pi. Taking the end before which V - h keeps its sign leaves nothing to cancel.
template <class S, class T>
[[gnu::noinline]] S von_mises_draw_slope(S k, T x) {
  constexpr double depth = 39;
  const T half = T(0.5) * abs(x), sine = sin(half);
  const S surplus = von_mises_variance(k) - T(2) * sine * sine;
  const T last =
      min(fma(sine, sine, T(depth / 2) / plain(k)), T(1));  // sin^2(t / 2) where the integrand ends
  const T length = T(2) * (select(plain(surplus) > T(0), T(0), atan2(sqrt(last), sqrt(T(1) - last))) - half);
  S sum(0);
  for (int i = 0; i < fitted::gauss_points; ++i) {
    const T u = length * T(0.5 * fitted::gauss_nodes[i]);
    const T rise = T(2) * sin(u) * sin(abs(x) + u);  // h(|x| + 2 u) - h(x)
    sum = sum + (surplus - rise) * exp(k * -rise) * T(fitted::gauss_weights[i]);
  }
  return sum * select(x < T(0), -length, length);
}

}  // namespace variate::math
