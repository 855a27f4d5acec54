#pragma once
// Gamma and von Mises draws.

#include "variate/ops/math/polynomial.h"
#include "variate/ops/math/rejection.h"

namespace variate::math {

/// Gamma(a, 1), or its logarithm, by Marsaglia and Tsang, "A simple method for generating gamma variables"
/// (2000). It proposes d (1 + w)^3 for a Normal w. A shape below 1 takes Gamma(a + 1) u^(1 / a).
template <class T, bool Logarithm>
struct GammaSampler {
  VARIATE_INLINE explicit GammaSampler(T a)
      : valid_(a > T(0) && isfinite(a)),
        boosted_(a < T(1)),
        a_(a),
        d_(select(valid_, select(boosted_, a + T(1), a) - T(1.0 / 3), T(not_a_number))),
        spread_(T(1.0 / 3) / sqrt(d_)) {}

  template <class Noise>
  VARIATE_INLINE Proposal<T> propose(Noise& noise) const {
    const Proposal<T> body = propose_body(noise(Normals(), 0), noise(Uniforms(), 1));
    const T value = Logarithm ? log(abs(body.value)) : body.value;
    if (!any(boosted_)) return {value, body.accepted};
    const T log_factor = select(boosted_, noise(LogUniforms(), 2) / a_, T(0));
    return {Logarithm ? value + log_factor : value * exp(log_factor), body.accepted};
  }

 private:
  VARIATE_INLINE Proposal<T> propose_body(T z, T u) const {
    const T d = d_, w = spread_ * z, root = T(1) + w;
    const auto small = abs(w) < T(by_precision<T>(0x1p-4, 0x1p-8));
    const T value = select(small, fma(d * w, polynomial(w, {3.0, 3.0, 1.0}), d), d * root * root * root);
    // The test is log u < 3 d (log(1 + w) - w + w^2/2 - w^3/3). That side is at least -bound / min(1, 1 + w),
    // and log u is at most u - 1, which settles nearly every acceptance without a logarithm.
    const T bound = T(1.0 / 12) * (z * w) * (z * w);
    const auto sure = (T(1) - u) * select(w < T(0), root, T(1)) > bound || !valid_;
    if (all(sure)) return {value, sure};
    const T series = -bound * polynomial(w, {1.0, -4.0 / 5, 4.0 / 6, -4.0 / 7, 4.0 / 8});
    const T direct = T(3) * d * fma(w, polynomial(w, {-1.0, 1.0 / 2, -1.0 / 3}), log1p(w));
    return {value, sure || ordinary_log(u) < select(small, series, direct)};
  }

  Mask<T> valid_, boosted_;
  T a_, d_, spread_;
};

/// VonMises(0, kappa) for kappa >= 0, by Best and Fisher, "Efficient simulation of the von Mises
/// distribution" (1979). Their wrapped Cauchy proposal is written in the half angle's tangent, where nothing
/// cancels.
template <class T>
struct VonMisesSampler {
  VARIATE_INLINE explicit VonMisesSampler(T kappa)
      : kappa_(select(kappa >= T(0) && isfinite(kappa), kappa, T(not_a_number))),
        least_(T(0.25) + T(0.125) / (sqrt(fma(kappa, kappa, T(0.25))) + kappa)),
        width_(sqrt(least_) / sqrt(least_ + kappa_)) {}

  template <class Noise>
  VARIATE_INLINE Proposal<T> propose(Noise& noise) const {
    const T t = width_ * tan(T(pi) * (noise(Uniforms(), 0) - T(0.5))), u = noise(Uniforms(), 1);
    const T c = T(2) * (least_ + kappa_ * t * t / fma(t, t, T(1)));
    return {T(2) * atan(t), u <= c * exp(T(1) - c) || isnan(kappa_)};
  }

 private:
  /// `least_` is half of kappa (r - 1), for their r = (1 + sqrt(1 + 4 kappa^2)) / (2 kappa).
  T kappa_, least_, width_;
};

}  // namespace variate::math
