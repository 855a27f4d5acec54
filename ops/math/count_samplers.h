#pragma once
// Poisson and binomial draws, in float64. A parameter outside its range gives NaN.

#include "variate/ops/math/deviance.h"
#include "variate/ops/math/rejection.h"
#include "variate/ops/math/stirling.h"

namespace variate::math {

/// Below this mean a count comes from a search of its cdf, and from there on by rejection.
inline constexpr double least_mean_for_rejection = 10;

/// Inverts the cdf of a count whose mass is `mass` at 0 and grows by (a - b k) / (k + 1) from k to k + 1.
template <class T>
T search_counts(T u, T mass, T a, T b, Mask<T> searching) {
  T count = select(searching, T(0), T(not_a_number));
  for (int k = 0; any(searching); ++k) {
    u -= mass;
    mass *= (a - b * T(k)) * T(1.0 / (k + 1));
    // Masses that u cannot resolve end the search, in case rounding has left their sum short of it.
    searching = searching && u > T(0) && mass > T(0x1p-60);
    count = select(searching, T(k + 1), count);
  }
  return count;
}

/// log(mean^k e^-mean / k!), given gap = k - mean, without the cancellation of that form.
template <class T>
[[gnu::noinline]] T log_poisson_weight(T k, T mean, T gap) {
  const T stirling = fma(T(0.5), log(k), T(log_sqrt_two_pi)) + stirling_remainder(k);
  return select(k == T(0), -mean, -deviance(k, mean, gap) - stirling);
}

/// The hat of Hoermann's transformed rejection, in the letters of "The transformed rejection method for
/// generating Poisson random variables" and "The generation of binomial random variates" (1993).
template <class T>
struct Hat {
  T a, b, alpha, v_r;
  T mean, shift, highest;
  /// `skew` is the third cumulant over the second.
  T variance, skew;
};

template <class T>
struct Bounds {
  T low, high;
};

/// Bounds on the logarithm of a count's mass over that of its peak: the cubic of its series about the mean,
/// give or take the next terms. For means from 10 up, the measured error is under 3/4 of that allowance.
template <class T>
VARIATE_INLINE Bounds<T> log_mass_bounds(const Hat<T>& hat, T k) {
  // Beyond the series' reach, all that is known is that the mass falls further.
  const T gap = k - hat.mean, reach = T(0.5) * hat.variance, precision = T(1) / hat.variance;
  const auto near = abs(gap) <= reach;
  const T g = select(near, gap, copysign(reach, gap)), slope = g * precision, u = g * slope;
  const T cubic = fma(hat.skew * slope, fma(u, T(1.0 / 6), T(-0.5)), T(-0.5) * u);
  const T allowance = polynomial(u, {0.5, 0.5, 1.0 / 6}) * precision;
  return {select(near, cubic - allowance, T(-infinity)), cubic + allowance};
}

/// `log_mass` and the hat are both measured from the mass's peak.
template <class T, class Noise, class LogMass>
VARIATE_INLINE T transformed_rejection(const Noise& noise, const Hat<T>& hat, Mask<T> wanted,
                                       LogMass log_mass) {
  // Rounding down before the mean's whole part is added keeps the last digit of a count near 2^53.
  const T whole = floor(hat.mean), rest = (hat.mean - whole) + hat.shift;
  return first_accepted<T>(wanted, [&](unsigned n, Mask<T> pending) {
    const Attempt<T> bits = noise(n);
    const T u = open_uniform<T>(bits.first) - T(0.5), v = open_uniform<T>(bits.second);
    const T margin = T(0.5) - abs(u), pole = hat.a / margin;
    const T k = whole + floor(fma(fma(T(2), pole, hat.b), u, rest));
    auto accepted = margin >= T(0.07) && v <= hat.v_r;
    const auto doubtful = pending && !accepted && k >= T(0) && k <= hat.highest;
    if (any(doubtful)) {
      const T height = log(v * hat.alpha / (pole / margin + hat.b));
      const Bounds<T> bounds = log_mass_bounds(hat, k);
      const auto close = doubtful && height > bounds.low && height <= bounds.high;
      accepted = accepted || (doubtful && height <= bounds.low);
      if (any(close)) accepted = accepted || (close && height <= log_mass(select(close, k, whole)));
    }
    return Proposal<T>{k, accepted};
  });
}

template <class T, class Noise>
T poisson_draw(const Noise& noise, T rate) {
  const auto low = rate >= T(0) && rate < T(least_mean_for_rejection);
  T count(not_a_number);
  if (any(low)) count = search_counts(open_uniform<T>(noise(0).first), exp(-rate), rate, T(0), low);
  const auto high = rate >= T(least_mean_for_rejection) && isfinite(rate);
  if (!any(high)) return count;

  // The Normal's peak stands in for the mass's own.
  const T deviation = sqrt(rate), b = fma(T(2.53), deviation, T(0.931)),
          width = T(sqrt2 * sqrt_pi) * deviation;
  const Hat<T> hat{.a = fma(T(0.02483), b, T(-0.059)),
                   .b = b,
                   .alpha = (T(1.1239) + T(1.1328) / (b - T(3.4))) * width,
                   .v_r = T(0.9277) - T(3.6224) / (b - T(2)),
                   .mean = rate,
                   .shift = T(0.43),
                   .highest = T(infinity),
                   .variance = rate,
                   .skew = T(1)};
  const auto log_mass = [&](T k) { return log_poisson_weight(k, rate, k - rate) + log(width); };
  return select(high, transformed_rejection(noise, hat, high, log_mass), count);
}

/// Binomial(n, p) for p <= 1/2, in the `valid` lanes.
template <class T, class Noise>
T rarer_outcomes(const Noise& noise, T n, T p, Mask<T> valid) {
  const T q = T(1) - p, mean = n * p;
  const auto low = valid && mean < T(least_mean_for_rejection);
  T count(not_a_number);
  if (any(low)) {
    const T odds = p / q;
    count = search_counts(open_uniform<T>(noise(0).first), exp(n * log1p(-p)), n * odds, odds, low);
  }
  const auto high = valid && !low;
  if (!any(high)) return count;

  const T deviation = sqrt(mean * q), b = fma(T(2.53), deviation, T(1.15));
  const Hat<T> hat{.a = fma(T(0.0248), b, fma(T(0.01), p, T(-0.0873))),
                   .b = b,
                   .alpha = (T(2.83) + T(5.1) / b) * deviation,
                   .v_r = T(0.92) - T(4.2) / b,
                   .mean = mean,
                   .shift = T(0.5),
                   .highest = n,
                   .variance = mean * q,
                   .skew = q - p};
  // A binomial mass is proportional to the product of Poisson masses for both outcomes.
  const auto log_weight = [&](T k) {
    return log_poisson_weight(k, mean, k - mean) + log_poisson_weight(n - k, n - mean, mean - k);
  };
  const auto log_mass = [&](T k) { return log_weight(k) - log_weight(floor(mean + p)); };
  return select(high, transformed_rejection(noise, hat, high, log_mass), count);
}

template <class T, class Noise>
T binomial_draw(const Noise& noise, T n, T p) {
  const auto valid = n >= T(0) && n == floor(n) && isfinite(n) && p >= T(0) && p <= T(1);
  const auto mirrored = p > T(0.5);
  const T count = rarer_outcomes(noise, n, select(mirrored, T(1) - p, p), valid);
  return select(mirrored, n - count, count);
}

}  // namespace variate::math
