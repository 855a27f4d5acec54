#pragma once
// Poisson and binomial draws, in float64.

#include "variate/ops/math/count_search.h"
#include "variate/ops/math/deviance.h"
#include "variate/ops/math/rejection.h"
#include "variate/ops/math/stirling.h"

namespace variate::math {

/// Below this mean a count comes from a search of its cdf, and from there on by rejection.
inline constexpr double least_mean_for_rejection = 40;

/// log(mean^k e^-mean / k!) + log sqrt(2 pi mean), given gap = k - mean, without the cancellation of that
/// form. So the mass is measured from the peak of the Normal with its variance.
template <class T>
[[gnu::noinline]] T log_poisson_weight(T k, T mean, T gap) {
  const T whole = select(k == T(0), T(1), k);
  const T stirling = fma(T(0.5), ordinary_log(whole / mean), stirling_at_reciprocal(T(1) / whole));
  const T weight = -deviance(k, mean, gap) - stirling;
  if (!any(k == T(0))) return weight;
  return select(k == T(0), fma(T(0.5), log(mean), T(log_sqrt_two_pi)) - mean, weight);
}

/// The hat of Hoermann's transformed rejection, in the letters of "The transformed rejection method for
/// generating Poisson random variables" and "The generation of binomial random variates" (1993).
template <class T>
struct Hat {
  T a, b, alpha, v_r;
  T mean, shift, highest;
  /// `precision` is 1 / variance, and `skew` is the third cumulant over the second.
  T variance, precision, skew;
};

template <class T>
struct Bounds {
  T low, high;
};

/// Bounds on the logarithm of a positive normal x, from the start of its series.
template <class T>
VARIATE_INLINE Bounds<T> log_bounds(T x) {
  const Binade<T> parts = binade(x);
  const T f = parts.mantissa - T(1), squared = f * f, fourth = squared * squared;
  const T cubic = fma(squared, fma(f, T(1.0 / 3), T(-0.5)), fma(parts.exponent, T(ln2), f));
  // The rest is -f^4 (1/4 - f/5 + ...), and that factor runs from 0.18 to 0.33 over a binade.
  return {fma(fourth, T(-0.33), cubic), fma(fourth, T(-0.18), cubic)};
}

/// Bounds on the logarithm of a count's mass over that of its peak: the cubic of its series about the mean,
/// give or take the next terms. For means from 10 up, the measured error is under 3/4 of that allowance.
template <class T>
VARIATE_INLINE Bounds<T> log_mass_bounds(const Hat<T>& hat, T k) {
  // Beyond the series' reach, all that is known is that the mass falls further.
  const T gap = k - hat.mean, reach = T(0.5) * hat.variance;
  const auto near = abs(gap) <= reach;
  const T g = select(near, gap, copysign(reach, gap)), slope = g * hat.precision, u = g * slope;
  const T cubic = fma(hat.skew * slope, fma(u, T(1.0 / 6), T(-0.5)), T(-0.5) * u);
  const T allowance = polynomial(u, {0.5, 0.5, 1.0 / 6}) * hat.precision;
  return {select(near, cubic - allowance, T(-infinity)), cubic + allowance};
}

/// What the two samplers share. A lane with a bad parameter is neither `low` nor `high`.
template <class T>
struct CountSampler {
  Mask<T> low, high;
  /// Set if any lane is low.
  CountSearch<T> search;
  /// Set if any lane is high.
  Hat<T> hat;

  /// `log_mass` and the hat are both measured from the mass's peak.
  template <class Noise, class LogMass>
  VARIATE_INLINE Proposal<T> propose_count(Noise& noise, LogMass log_mass) const {
    const T u = noise(Uniforms(), 0), found = any(low) ? search.count_at(u, low) : T(not_a_number);
    if (!any(high)) return {found, !high};
    const Proposal<T> tried = transformed_rejection(u - T(0.5), noise(Uniforms(), 1), log_mass);
    return {select(high, tried.value, found), tried.accepted || !high};
  }

 private:
  template <class LogMass>
  VARIATE_INLINE Proposal<T> transformed_rejection(T u, T v, LogMass log_mass) const {
    // Rounding down before the mean's whole part is added keeps the last digit of a count near 2^53.
    const T whole = floor(hat.mean), rest = (hat.mean - whole) + hat.shift;
    const T margin = T(0.5) - abs(u), squared = margin * margin;
    const T k = whole + floor(fma(fma(T(2), hat.a / margin, hat.b), u, rest));
    const auto sure = margin >= T(0.07) && v <= hat.v_r;
    const auto doubtful = high && !sure && k >= T(0) && k <= hat.highest;
    // Most packs have a doubtful lane, so a branch here would cost more than it saved.
    const T height = v * hat.alpha * squared / fma(hat.b, squared, hat.a);
    const Bounds<T> of_height = log_bounds(height), of_mass = log_mass_bounds(hat, k);
    const auto accepted = sure || (doubtful && of_height.high <= of_mass.low);
    const auto close = doubtful && !accepted && of_height.low <= of_mass.high;
    if (!any(close)) return {k, accepted};
    return {k, accepted || (close && ordinary_log(height) <= log_mass(select(close, k, whole)))};
  }
};

template <class T>
struct PoissonSampler : CountSampler<T> {
  VARIATE_INLINE explicit PoissonSampler(T rate) {
    this->low = rate >= T(0) && rate < T(least_mean_for_rejection);
    this->high = rate >= T(least_mean_for_rejection) && isfinite(rate);
    if (any(this->low)) this->search.prepare(exp(-rate), rate, T(0), this->low);
    if (!any(this->high)) return;
    // The Normal's peak stands in for the mass's own.
    const T deviation = sqrt(rate), b = fma(T(2.53), deviation, T(0.931));
    this->hat = {.a = fma(T(0.02483), b, T(-0.059)),
                 .b = b,
                 .alpha = (T(1.1239) + T(1.1328) / (b - T(3.4))) * (T(sqrt_two_pi) * deviation),
                 .v_r = T(0.9277) - T(3.6224) / (b - T(2)),
                 .mean = rate,
                 .shift = T(0.43),
                 .highest = T(infinity),
                 .variance = rate,
                 .precision = T(1) / rate,
                 .skew = T(1)};
  }

  template <class Noise>
  VARIATE_INLINE Proposal<T> propose(Noise& noise) const {
    const T rate = this->hat.mean;
    return this->propose_count(noise, [&](T k) { return log_poisson_weight(k, rate, k - rate); });
  }
};

/// It counts the rarer outcome.
template <class T>
struct BinomialSampler : CountSampler<T> {
  VARIATE_INLINE BinomialSampler(T total_count, T probs)
      : mirrored_(probs > T(0.5)), n_(total_count), p_(select(mirrored_, T(1) - probs, probs)) {
    const T n = n_, p = p_, q = T(1) - p, mean = n * p;
    const auto valid = n >= T(0) && n == floor(n) && isfinite(n) && p >= T(0);
    this->low = valid && mean < T(least_mean_for_rejection);
    this->high = valid && !this->low;
    if (any(this->low)) this->search.prepare(exp(n * log1p(-p)), n * (p / q), p / q, this->low);
    if (!any(this->high)) return;
    const T variance = mean * q, deviation = sqrt(variance), b = fma(T(2.53), deviation, T(1.15));
    this->hat = {.a = fma(T(0.0248), b, fma(T(0.01), p, T(-0.0873))),
                 .b = b,
                 .alpha = (T(2.83) + T(5.1) / b) * deviation,
                 .v_r = T(0.92) - T(4.2) / b,
                 .mean = mean,
                 .shift = T(0.5),
                 .highest = n,
                 .variance = variance,
                 .precision = T(1) / variance,
                 .skew = q - p};
  }

  template <class Noise>
  VARIATE_INLINE Proposal<T> propose(Noise& noise) const {
    const Proposal<T> rarer = this->propose_count(
        noise, [&](T k) { return log_weight(k) - log_weight(floor(this->hat.mean + p_)); });
    return {select(mirrored_, n_ - rarer.value, rarer.value), rarer.accepted};
  }

 private:
  /// A binomial mass is proportional to the product of Poisson masses for both outcomes.
  VARIATE_INLINE T log_weight(T k) const {
    const T mean = this->hat.mean;
    return log_poisson_weight(k, mean, k - mean) + log_poisson_weight(n_ - k, n_ - mean, mean - k);
  }

  Mask<T> mirrored_;
  T n_, p_;
};

}  // namespace variate::math
