#pragma once
// Turns a struct of formulas, a "law", into a family of distributions. See docs/extending.md.

#include "variate/distributions/distribution.h"

namespace variate {

/// A law with its type erased. A formula that the law lacks is null.
struct FamilyDefinition {
  template <class Result, class... Args>
  using Formula = Result (*)(const void* law, Args...);
  using Statistic = Formula<Expr>;
  using Pointwise = Formula<Expr, const Expr&>;

  Schema schema;
  /// The support, if it does not depend on the parameters.
  std::optional<Constraint> fixed_support{};
  /// The formulas give the right values outside the support too.
  bool masks_itself = false;

  Formula<Support> support{};
  Statistic like{};
  Formula<Distribution> equivalent{};
  Formula<bool, const Method&> has{};

  Pointwise log_prob{}, prob{}, cdf{}, log_cdf{}, survival_function{}, log_survival_function{}, quantile{};
  Pointwise log_prob_at_log{};
  Formula<Expr, const Method&, const Expr&> tail{};
  Formula<Expr, const Expr&, const Expr&> log_prob_between{};
  Formula<Expr, const Level&> quantile_at{}, quantile_guess{};
  Formula<Support, const Level&> quantile_range{};
  Statistic mean{}, variance{}, stddev{}, mode{}, entropy{}, covariance{};
  Formula<Expr, Noise&> sample{}, rsample{};
  Formula<Expr, const void*> kl_divergence{};
  Formula<bool, const void*> has_kl_with{};
};

template <class Law>
FamilyDefinition define_family() {
  FamilyDefinition family{schema_of<Law>()};
  if constexpr (requires { Law::support.event_rank; }) family.fixed_support = Law::support;
  if constexpr (requires { Law::masks_itself; }) family.masks_itself = Law::masks_itself;
  bind_formula<Law>(family.support, VARIATE_FORMULA(support));
  bind_formula<Law>(family.like, VARIATE_FORMULA(like));
  bind_formula<Law>(family.equivalent, VARIATE_FORMULA(equivalent));
  bind_formula<Law>(family.has, VARIATE_FORMULA(has));
  bind_formula<Law>(family.log_prob, VARIATE_FORMULA(log_prob));
  bind_formula<Law>(family.log_prob_at_log, VARIATE_FORMULA(log_prob_at_log));
  bind_formula<Law>(family.prob, VARIATE_FORMULA(prob));
  bind_formula<Law>(family.cdf, VARIATE_FORMULA(cdf));
  bind_formula<Law>(family.log_cdf, VARIATE_FORMULA(log_cdf));
  bind_formula<Law>(family.survival_function, VARIATE_FORMULA(survival_function));
  bind_formula<Law>(family.log_survival_function, VARIATE_FORMULA(log_survival_function));
  bind_formula<Law>(family.tail, VARIATE_FORMULA(tail));
  bind_formula<Law>(family.log_prob_between, VARIATE_FORMULA(log_prob_between));
  bind_formula<Law>(family.quantile, VARIATE_FORMULA(quantile));
  bind_formula<Law>(family.quantile_at, VARIATE_FORMULA(quantile));
  bind_formula<Law>(family.quantile_guess, VARIATE_FORMULA(quantile_guess));
  bind_formula<Law>(family.quantile_range, VARIATE_FORMULA(quantile_range));
  bind_formula<Law>(family.mean, VARIATE_FORMULA(mean));
  bind_formula<Law>(family.variance, VARIATE_FORMULA(variance));
  bind_formula<Law>(family.stddev, VARIATE_FORMULA(stddev));
  bind_formula<Law>(family.mode, VARIATE_FORMULA(mode));
  bind_formula<Law>(family.entropy, VARIATE_FORMULA(entropy));
  bind_formula<Law>(family.covariance, VARIATE_FORMULA(covariance));
  bind_formula<Law>(family.sample, VARIATE_FORMULA(sample));
  bind_formula<Law>(family.rsample, VARIATE_FORMULA(rsample));
  if constexpr (requires(const Law& law) { law.kl_divergence(law); }) {
    family.kl_divergence = [](const void* p, const void* q) -> Expr {
      return static_cast<const Law*>(p)->kl_divergence(*static_cast<const Law*>(q));
    };
  }
  if constexpr (requires(const Law& law) { law.has_kl_with(law); }) {
    family.has_kl_with = [](const void* p, const void* q) {
      return static_cast<const Law*>(p)->has_kl_with(*static_cast<const Law*>(q));
    };
  }
  return family;
}

template <class Law>
const FamilyDefinition& family_definition() {
  static const FamilyDefinition family = define_family<Law>();
  return family;
}

Distribution distribution_of(const FamilyDefinition& family, const Arguments& arguments, Caller caller);
/// `d` if it is of this family, or else the distribution of this family that defines it.
std::optional<Distribution> as_family(const Distribution& d, const FamilyDefinition& family);
DistributionRegistry::Entry registry_entry_of(const FamilyDefinition& family);
std::map<std::string, Shape> param_shapes_of(const FamilyDefinition& family, const Shape& sample_shape);

/// The distributions that a law describes, with checks, broadcasting and every method that can be derived.
template <class Law>
class Family : public Distribution {
 public:
  /// The parameters in the table's order or as `{"name", value}`, then any of the options `validate_args`,
  /// `dtype` and `seed` by name. A parameter that is left out can be given to each call.
  explicit Family(const CallArgument& a = {}, const CallArgument& b = {}, const CallArgument& c = {},
                  const CallArgument& d = {}, const CallArgument& e = {}, const CallArgument& f = {},
                  const CallArgument& g = {}, Caller caller = Caller::here())
      : Distribution(distribution_of(definition(), Arguments::of({&a, &b, &c, &d, &e, &f, &g}), caller)) {}

  /// Empty unless `d` is of this family, or is defined by it.
  static std::optional<Family> from(const Distribution& d) {
    const std::optional<Distribution> found = as_family(d, definition());
    return found ? std::optional(Family(Adopt{}, *found)) : std::nullopt;
  }
  Family copy(const NamedArguments& overrides = {}, Caller caller = Caller::here()) const {
    return {Adopt{}, Distribution::copy(overrides, caller)};
  }

  /// The parameters, as in `normal->scale`, and the bare formulas.
  const Law* operator->() const { return static_cast<const Law*>(binding().law()); }

  /// The shape that each tensor parameter needs for one draw to have `sample_shape`. A size that does not
  /// show in a draw is -1.
  static std::map<std::string, Shape> param_shapes(const Shape& sample_shape) {
    return param_shapes_of(definition(), sample_shape);
  }

  /// The member of the family that has this mean and variance, if the law has `params_mv`.
  static Family from_moments(const Expr& mean, const Expr& variance, Caller caller = Caller::here()) {
    return Family().copy(Law::params_mv(as_real(mean), as_real(variance)), caller);
  }

  static const FamilyDefinition& definition() { return family_definition<Law>(); }
  static DistributionRegistry::Entry registry_entry() { return registry_entry_of(definition()); }

 private:
  struct Adopt {};
  Family(Adopt /*tag*/, const Distribution& d) : Distribution(d) {}
};

}  // namespace variate
