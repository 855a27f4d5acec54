#pragma once
// What the incomplete gamma and beta functions share. Both work with the law of v = log x or v = logit x,
// whose density is log-concave. S is a float64 scalar or pack, or a dual number over one.

#include "variate/ops/math/dual.h"
#include "variate/ops/math/fitted_gamma.h"
#include "variate/ops/math/logistic.h"

namespace variate::math {

/// One tail, the one that could be computed without subtracting from 1.
template <class S>
struct Tail {
  S log_mass;
  /// The mass over the density of v.
  S ratio;
  Mask<Plain<S>> upper;
};

template <class S>
VARIATE_INLINE Tail<S> choose(Mask<Plain<S>> mask, const Tail<S>& chosen, const Tail<S>& otherwise) {
  return {select(mask, chosen.log_mass, otherwise.log_mass), select(mask, chosen.ratio, otherwise.ratio),
          (mask && chosen.upper) || (!mask && otherwise.upper)};
}

/// The tail beyond an end of the support, or NaN throughout where the arguments are not valid.
template <class S>
Tail<S> empty_tail(Mask<Plain<S>> valid, S ratio, Mask<Plain<S>> upper) {
  const S invalid = ratio * Plain<S>(not_a_number);
  return {select(valid, S(-infinity), invalid), select(valid, ratio, invalid), upper};
}

/// The limit at 0 of a density that goes as x^(shape - 1), and is `finite` for a shape of 1.
template <class T>
T density_at_zero(T shape, T finite) {
  return select(shape == T(1), finite, select(shape < T(1), T(infinity), T(0) * shape));
}

template <class S>
Dual<S> log1mexp(Dual<S> x) {
  return {log1mexp(x.value), x.slope * (exp(x.value) / expm1(x.value))};
}

/// The logarithm of the mass on the side asked for.
template <class S>
[[gnu::noinline]] S log_mass(const Tail<S>& tail, Mask<Plain<S>> upper) {
  const auto known = tail.upper == upper;
  return all(known) ? tail.log_mass : select(known, tail.log_mass, log1mexp(tail.log_mass));
}

/// The density of v over the mass on the side asked for, divided by `unit`.
template <class T>
[[gnu::noinline]] T hazard(const Tail<T>& tail, Mask<T> upper, T unit) {
  const auto known = tail.upper == upper;
  if (all(known)) return T(1) / (tail.ratio * unit);
  // The mass goes in as two roots, since it may underflow where the quotient does not.
  const T root = exp(T(0.5) * tail.log_mass),
          other = root / unit * (root / (tail.ratio * -expm1(tail.log_mass)));
  return select(known, T(1) / (tail.ratio * unit), other);
}

/// How v moves with the variable of differentiation while the tail's mass stays fixed.
template <class S>
S implicit_slope(const Tail<Dual<S>>& tail) {
  const S slope = tail.log_mass.slope * tail.ratio.value;
  return select(tail.upper, slope, -slope);
}

/// Beyond this |v| a tail is exactly exponential in v, for every shape up to 1e200.
inline constexpr double exponential_tail_start = 600;

/// Whether adding the term changes the sum or any of its derivatives.
template <class T>
VARIATE_INLINE Mask<T> matters(T term, T sum) {
  return abs(term) > T(epsilon<T> / 4) * abs(sum);
}
template <class S>
VARIATE_INLINE Mask<Plain<S>> matters(Dual<S> term, Dual<S> sum) {
  return matters(term.value, sum.value) || matters(term.slope, sum.slope);
}

/// sum + term(1) + term(2) + ... in the active lanes, each of which stops on its own.
template <class S, class F>
VARIATE_INLINE S sum_series(S sum, Mask<Plain<S>> active, F term) {
  constexpr int most_terms = 400;
  for (int n = 1; n <= most_terms && any(active); ++n) {
    const S next = term(Plain<S>(n));
    sum = select(active, sum + next, sum);
    active = active && matters(next, sum);
  }
  return sum;
}

template <class S>
struct FractionTerm {
  S numerator, denominator;
};

/// start + a1 / (b1 + a2 / (b2 + ...)), summed as the differences of its convergents (Steed's method).
template <class S, class F>
VARIATE_INLINE S continued_fraction(S start, Mask<Plain<S>> active, F term) {
  S ratio(0), carried(1);
  return sum_series(start, active, [&](Plain<S> n) {
    const FractionTerm<S> next = term(n);
    ratio = Plain<S>(1) / fma(next.numerator, ratio, next.denominator);
    const S difference = next.numerator * ratio * carried;
    carried = -ratio * difference;
    return difference;
  });
}

/// From this shape up, series and fractions need ever more terms near the mean, and quadrature takes over.
inline constexpr double quadrature_shape = 50;

/// The integral of exp(-decay u - size bend(u)) over u > 0, where bend(u) is convex and near u^2 / 2.
/// One Gauss-Legendre rule covers the range in which the integrand matters, so the time is fixed.
template <class S, class F>
VARIATE_INLINE S integrate_tail(S decay, S size, F bend) {
  using T = Plain<S>;
  constexpr double depth = 39;
  const auto reach = [&](T curvature) {
    const T linear = plain(decay);
    return T(2 * depth) / (linear + sqrt(fma(linear, linear, T(2 * depth) * curvature * plain(size))));
  };
  T end = T(0.5) / sqrt(plain(size));
  for (int refinement = 0; refinement < 3; ++refinement) end = reach(T(2) * bend(end) / (end * end));
  S sum(0);
  for (int i = 0; i < fitted::gauss_points; ++i) {
    const T u = end * T(fitted::gauss_nodes[i]);
    sum = sum + exp(decay * -u - size * bend(u)) * T(fitted::gauss_weights[i]);
  }
  return sum * end;
}

}  // namespace variate::math
