#include "variate/distributions/builtins.h"

#include "variate/distributions/distribution.h"
#include "variate/distributions/transform.h"

namespace variate {
namespace {

using Args = std::vector<Argument>;

template <class Builder>
void add_method(DistributionRegistry& registry, Signature signature, Builder builder) {
  registry.add({DistributionRegistry::Role::method, std::move(signature), builder});
}

void register_distribution_methods(DistributionRegistry& registry) {
  using D = Distribution;
  for (const auto& named : {std::pair{"log_prob", &D::log_prob},
                            {"prob", &D::prob},
                            {"probs", &D::prob},
                            {"cdf", &D::cdf},
                            {"log_cdf", &D::log_cdf},
                            {"survival_function", &D::survival_function},
                            {"log_survival_function", &D::log_survival_function},
                            {"quantile", &D::quantile}}) {
    add_method(registry, {named.first, "distribution value"},
               [method = named.second](const Args& x, const Attrs&) {
                 return (x[0].distribution().*method)(x[1].tensor(), {}, {});
               });
  }
  for (const auto& named : {std::pair{"mean", &D::mean},
                            {"variance", &D::variance},
                            {"stddev", &D::stddev},
                            {"mode", &D::mode},
                            {"entropy", &D::entropy},
                            {"covariance", &D::covariance}}) {
    add_method(registry, {named.first, "distribution"}, [method = named.second](const Args& x, const Attrs&) {
      return (x[0].distribution().*method)({}, {});
    });
  }
  for (const auto& named : {std::pair{"batch_shape_tensor", &D::batch_shape_tensor},
                            {"event_shape_tensor", &D::event_shape_tensor}}) {
    add_method(registry, {named.first, "distribution"}, [method = named.second](const Args& x, const Attrs&) {
      return (x[0].distribution().*method)();
    });
  }
  for (const auto& named : {std::pair{"sample", &D::sample}, {"rsample", &D::rsample}}) {
    add_method(registry, {named.first, "distribution", "shape seed run"},
               [method = named.second](const Args& x, const Attrs& a) {
                 const std::optional<DrawKeys> keys =
                     a.has("seed") ? std::optional(DrawKeys(a)) : std::nullopt;
                 return (x[0].distribution().*method)(a.integers("shape", Shape{}), keys, {}, {});
               });
  }
  add_method(registry, {"log_prob_between", "distribution low high"}, [](const Args& x, const Attrs&) {
    return x[0].distribution().log_prob_between(x[1].tensor(), x[2].tensor());
  });
  add_method(registry, {"kl_divergence", "p q"}, [](const Args& x, const Attrs&) {
    return kl_divergence(x[0].distribution(), x[1].distribution());
  });
  add_method(registry, {"cross_entropy", "p q"}, [](const Args& x, const Attrs&) {
    return x[0].distribution().cross_entropy(x[1].distribution());
  });
}

void register_transform_methods(DistributionRegistry& registry) {
  for (const auto& named : {std::pair{"forward", &Transform::forward},
                            {"inverse", &Transform::inverse},
                            {"forward_log_det_jacobian", &Transform::forward_log_det_jacobian},
                            {"inverse_log_det_jacobian", &Transform::inverse_log_det_jacobian}}) {
    add_method(registry, {named.first, "transform value"},
               [method = named.second](const Args& x, const Attrs&) {
                 return (x[0].transform().*method)(x[1].tensor());
               });
  }
}

DistributionRegistry builtins() {
  DistributionRegistry registry;
  register_distribution_methods(registry);
  register_transform_methods(registry);
  register_category_families(registry);
  register_composite_families(registry);
  register_continuous_families(registry);
  register_continuous_divergences(registry);
  register_count_families(registry);
  register_elementary_families(registry);
  register_multivariate_families(registry);
  register_composite_transforms(registry);
  register_elementary_transforms(registry);
  register_vector_transforms(registry);
  register_simplex_families(registry);

  return registry;
}

}  // namespace

DistributionRegistry& distribution_registry() {
  static DistributionRegistry registry = builtins();
  return registry;
}

}  // namespace variate
