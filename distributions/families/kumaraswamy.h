#pragma once

#include "variate/core/primitives.h"
#include "variate/distributions/families/beta.h"
#include "variate/distributions/stable_forms.h"

namespace variate {

/// The survival function is (1 - x^a)^b, where a is concentration1 and b is concentration0.
struct KumaraswamyLaw {
  Expr concentration1, concentration0;
  static constexpr auto name = "Kumaraswamy";
  static constexpr auto support = unit_interval;
  static constexpr std::array params{Param{"concentration1", &KumaraswamyLaw::concentration1, positive},
                                     Param{"concentration0", &KumaraswamyLaw::concentration0, positive}};

  Expr log_prob(const Expr& x) const {
    if (!SigmoidTransform().produced(x)) return where(isnan(x), x, log_density(log(x), log_rest(x)));
    // A draw may have rounded to 0 or 1, but its logit is still in the graph.
    const Expr t = SigmoidTransform().inverse(x), log_x = log_sigmoid(t);
    return log_density(log_x, log_cdf_from_log_hazard(log(a()) + log_hazard(log_sigmoid(-t), log_x)));
  }
  Expr log_cdf(const Expr& x) const {
    return where(x == 1, -power_at_zero(a() * (1 - x), b()),
                 log_cdf_from_log_hazard(log(b()) + log_hazard(a() * log(x), log_rest(x))));
  }
  Expr log_survival_function(const Expr& x) const { return b() * log_rest(x); }
  Expr quantile(const Level& at) const {
    return exp(log_cdf_from_log_hazard(log_hazard(at.log_p, at.log_q) - log(b())) / a());
  }
  Expr rsample(Noise& noise) const {
    const Expr rest = log(noise.uniform()) / b(), log_power = log1mexp(rest), log_x = log_power / a();
    const Expr t = log_x - log_cdf_from_log_hazard(log_hazard(rest, log_power) - log(a()));
    return image_of(exp(log_x), SigmoidTransform().binding().key(), {t});
  }
  Expr mean() const { return exp(log_moment(1 / a())); }
  Expr mode() const {
    return unit_interval_mode(a(), b(), pow((a() - 1) / ((a() - 1) + a() * (b() - 1)), 1 / a()));
  }
  Expr variance() const {
    const Expr log_ratio = second_difference(  // of E x² to (E x)²
        [&](const Expr& u) { return log_moment(u); },
        [&](const Expr& u) { return -trigamma_difference(1 + u, b()); }, 1 / a());
    return exp(log_moment(2 * (1 / a()))) * -expm1(-log_ratio);
  }
  Expr entropy() const {
    return (1 - 1 / b()) + (1 - 1 / a()) * digamma_difference(1.0, b()) - log(a()) - log(b());
  }

 private:
  const Expr& a() const { return concentration1; }
  const Expr& b() const { return concentration0; }
  /// From log x and log(1 - x^a).
  Expr log_density(const Expr& log_x, const Expr& rest) const {
    return (log(a()) + log(b())) + (strong_multiply(a() - 1, log_x) + strong_multiply(b() - 1, rest));
  }
  /// log(1 - x^a).
  Expr log_rest(const Expr& x) const { return where(x == 0, -power_at_zero(x, a()), log1mexp(a() * log(x))); }
  /// log E x^(a u), which is log(Γ(1 + u) Γ(1 + b) / Γ(1 + u + b)). The larger of u and b cancels on paper.
  Expr log_moment(const Expr& u) const {
    const Expr small = where(u < b(), u, b()), large = where(u < b(), b(), u);
    return lgamma1p(small) - lgamma_difference(1 + large, small);
  }
};
using Kumaraswamy = Family<KumaraswamyLaw>;

}  // namespace variate
