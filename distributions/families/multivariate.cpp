#include "variate/distributions/builtins.h"
#include "variate/distributions/families/lkj_cholesky.h"
#include "variate/distributions/families/logistic_normal.h"
#include "variate/distributions/families/low_rank_multivariate_normal.h"
#include "variate/distributions/families/multivariate_normal.h"
#include "variate/distributions/families/normal.h"
#include "variate/distributions/families/transformed.h"
#include "variate/distributions/families/wishart.h"
#include "variate/distributions/transforms/vector.h"

namespace variate {

Distribution LogisticNormalLaw::equivalent() const {
  return TransformedDistribution(Normal(loc, scale), {StickBreakingTransform()});
}

void register_multivariate_families(DistributionRegistry& registry) {
  registry.add<MultivariateNormal, LowRankMultivariateNormal, Wishart, LKJCholesky, LogisticNormal>();
  const auto between_gaussians = [](const auto& p, const auto& q) {
    return gaussian_kl(*p.operator->(), *q.operator->());
  };
  registry.add_kl<MultivariateNormal, LowRankMultivariateNormal>(between_gaussians);
  registry.add_kl<LowRankMultivariateNormal, MultivariateNormal>(between_gaussians);
}

}  // namespace variate
