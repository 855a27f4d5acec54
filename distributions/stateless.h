#pragma once

#include "variate/distributions/family.h"

namespace variate {

/// A family's methods with no object: the parameters follow each call's own arguments, by position or as
/// `{"name", value}`. For example, `Stateless<LogNormal>::cdf(x, loc, scale)`.
template <class F>
struct Stateless {
  using A = const CallArgument&;

  static Expr prob(const Expr& value, A a, A b = {}, A c = {}, A d = {}) { return F(a, b, c, d).prob(value); }
  static Expr log_prob(const Expr& value, A a, A b = {}, A c = {}, A d = {}) {
    return F(a, b, c, d).log_prob(value);
  }
  static Expr cdf(const Expr& value, A a, A b = {}, A c = {}, A d = {}) { return F(a, b, c, d).cdf(value); }
  static Expr log_cdf(const Expr& value, A a, A b = {}, A c = {}, A d = {}) {
    return F(a, b, c, d).log_cdf(value);
  }
  static Expr mean(A a, A b = {}, A c = {}, A d = {}) { return F(a, b, c, d).mean(); }
  static Expr variance(A a, A b = {}, A c = {}, A d = {}) { return F(a, b, c, d).variance(); }
  /// One draw for each member of the batch. `keys` is a Generator, a seed, or `{}` for fresh noise.
  static Expr sample(std::optional<DrawKeys> keys, A a, A b = {}, A c = {}, A d = {}) {
    return F(a, b, c, d).sample({}, keys);
  }

  /// One mask for each argument that is given: any of the parameters, and "value".
  static std::map<std::string, Expr> validate(NamedArguments arguments) {
    Expr value;
    std::erase_if(arguments, [&](const NamedArgument& given) {
      if (given.name == "value") value = given.value.tensor();
      return given.name == "value";
    });
    return F({"validate_args", false}).copy(arguments).validate(value);
  }

  /// The parameters, and a draw, of the member that has this mean and variance.
  static NamedArguments params_mv(const Expr& mean, const Expr& variance) {
    return F::from_moments(mean, variance).parameters();
  }
  static Expr sample_mv(std::optional<DrawKeys> keys, const Expr& mean, const Expr& variance) {
    return F::from_moments(mean, variance).sample({}, keys);
  }
};

}  // namespace variate
