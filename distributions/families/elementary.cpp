#include "variate/distributions/builtins.h"
#include "variate/distributions/families/cauchy.h"
#include "variate/distributions/families/laplace.h"
#include "variate/distributions/families/log_normal.h"
#include "variate/distributions/families/normal.h"
#include "variate/distributions/families/transformed.h"
#include "variate/distributions/families/uniform.h"

namespace variate {

Distribution LogNormalLaw::equivalent() const {
  return TransformedDistribution(Normal(loc, scale), {ExpTransform()});
}

void register_elementary_families(DistributionRegistry& registry) {
  registry.add<Normal, LogNormal, Laplace, Uniform, Cauchy>();
}

}  // namespace variate
