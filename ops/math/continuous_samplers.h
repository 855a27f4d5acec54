#pragma once
// Gamma and von Mises draws. A parameter outside its range gives NaN.

#include "variate/ops/math/polynomial.h"
#include "variate/ops/math/rejection.h"

namespace variate::math {

/// Gamma(a, 1) for a >= 1, by Marsaglia and Tsang, "A simple method for generating gamma variables" (2000).
/// It proposes d (1 + w)^3 for a Normal w.
template <class T, class Noise>
VARIATE_INLINE T marsaglia_tsang(const Noise& noise, T a, Mask<T> valid) {
  const T d = a - T(1.0 / 3), spread = T(1.0 / 3) / sqrt(d);
  return first_accepted<T>(valid, [&](unsigned n, Mask<T> pending) {
    const Attempt<T> bits = noise(n);
    const T z = standard_normals<T>(bits.first, bits.second).first, u = open_uniform<T>(bits.third);
    const T w = spread * z, root = T(1) + w;
    const auto small = abs(w) < T(by_precision<T>(0x1p-4, 0x1p-8));
    const T value = select(small, fma(d * w, polynomial(w, {3.0, 3.0, 1.0}), d), d * root * root * root);
    // The test is log u < 3 d (log(1 + w) - w + w^2/2 - w^3/3). That side is at least -bound / min(1, 1 + w),
    // and log u is at most u - 1, which settles nearly every acceptance without a logarithm.
    const T bound = T(1.0 / 12) * (z * w) * (z * w);
    auto accepted = (T(1) - u) * select(w < T(0), root, T(1)) > bound;
    if (any(pending && !accepted)) {
      const T series = -bound * polynomial(w, {1.0, -4.0 / 5, 4.0 / 6, -4.0 / 7, 4.0 / 8});
      const T direct = T(3) * d * fma(w, polynomial(w, {-1.0, 1.0 / 2, -1.0 / 3}), log1p(w));
      accepted = accepted || ordinary_log(u) < select(small, series, direct);
    }
    return Proposal<T>{value, accepted};
  });
}

/// A gamma draw as body * e^log_factor. A shape below 1 takes Gamma(a + 1) u^(1 / a).
template <class T>
struct GammaDraw {
  T body, log_factor;
};

template <class T, class Noise>
VARIATE_INLINE GammaDraw<T> gamma_draw(const Noise& noise, T a) {
  const auto boosted = a < T(1);
  const T log_factor = any(boosted) ? select(boosted, log_uniform<T>(noise(0).fourth) / a, T(0)) : T(0);
  return {marsaglia_tsang(noise, select(boosted, a + T(1), a), a > T(0) && isfinite(a)), log_factor};
}

/// VonMises(0, kappa) for kappa >= 0, by Best and Fisher, "Efficient simulation of the von Mises
/// distribution" (1979). Their wrapped Cauchy proposal is written in the half angle's tangent, where nothing
/// cancels.
template <class T, class Noise>
T von_mises_draw(const Noise& noise, T kappa) {
  // Half of kappa (r - 1), for their r = (1 + sqrt(1 + 4 kappa^2)) / (2 kappa).
  const T least = T(0.25) + T(0.125) / (sqrt(fma(kappa, kappa, T(0.25))) + kappa);
  const T width = sqrt(least) / sqrt(least + kappa);
  return T(2) *
         atan(first_accepted<T>(kappa >= T(0) && isfinite(kappa), [&](unsigned n, Mask<T> /*pending*/) {
           const Attempt<T> bits = noise(n);
           const T t = width * tan(T(pi) * (open_uniform<T>(bits.first) - T(0.5)));
           const T c = T(2) * (least + kappa * t * t / fma(t, t, T(1)));
           return Proposal<T>{t, open_uniform<T>(bits.second) <= c * exp(T(1) - c)};
         }));
}

}  // namespace variate::math
