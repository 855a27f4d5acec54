#pragma once
// Further transforms of single numbers.

#include "variate/distributions/distribution.h"
#include "variate/distributions/transform.h"

namespace variate {

/// Not one-to-one. The inverse is the branch that is 0 or more.
struct AbsMap {
  static constexpr auto name = "AbsTransform";
  static constexpr auto domain = real;
  static constexpr auto codomain = nonnegative;

  static Expr forward(const Expr& x) { return abs(x); }
  static Expr inverse(const Expr& y) { return y; }
};
using AbsTransform = TransformOf<AbsMap>;

struct PowerMap {
  Expr power;
  static constexpr auto name = "PowerTransform";
  static constexpr auto domain = nonnegative;
  static constexpr auto codomain = nonnegative;
  static constexpr std::array params{Param{"power", &PowerMap::power, nonzero}};

  Expr forward(const Expr& x) const { return pow(x, power); }
  Expr inverse(const Expr& y) const { return where(y == 0 && power < 0, infinity, pow(y, 1 / power)); }
  Expr forward_log_det_jacobian(const Expr& x) const { return log(abs(power)) + xlogy(power - 1, x); }
  Expr inverse_log_det_jacobian(const Expr& y) const {
    return xlogy((1 - power) / power, y) - log(abs(power));
  }
  Expr increasing() const { return power > 0; }
};
using PowerTransform = TransformOf<PowerMap>;

struct SoftplusMap {
  static constexpr auto name = "SoftplusTransform";
  static constexpr auto domain = real;
  static constexpr auto codomain = extended_positive;

  static Expr forward(const Expr& x) { return softplus(x); }
  /// log(e^y - 1), which would overflow.
  static Expr inverse(const Expr& y) { return y + log1mexp(-y); }
  static Expr forward_log_det_jacobian(const Expr& x) { return log_sigmoid(x); }
  static Expr inverse_log_det_jacobian(const Expr& y) { return -log1mexp(-y); }
  static Expr increasing() { return true; }
};
using SoftplusTransform = TransformOf<SoftplusMap>;

/// The cdf of a continuous scalar distribution.
struct CumulativeDistributionMap {
  Distribution distribution;
  static constexpr auto name = "CumulativeDistributionTransform";
  static constexpr auto codomain = open_unit_interval;
  static constexpr std::array params{Param{"distribution", &CumulativeDistributionMap::distribution}};

  void prepare() const {
    if (distribution.has(Method::quantile) && !distribution.support().discrete) return;
    throw Error("got " + std::string(distribution.name()) +
                ", expected a continuous distribution with a cdf");
  }
  Support domain() const { return distribution.support(); }
  Expr forward(const Expr& x) const { return distribution.cdf(x); }
  Expr inverse(const Expr& y) const { return distribution.quantile(y); }
  Expr forward_log_det_jacobian(const Expr& x) const { return distribution.log_prob(x); }
  static Expr increasing() { return true; }
};
using CumulativeDistributionTransform = TransformOf<CumulativeDistributionMap>;

}  // namespace variate
