#include "variate/distributions/builtins.h"
#include "variate/distributions/families/beta.h"
#include "variate/distributions/families/exponential.h"
#include "variate/distributions/families/gamma.h"

namespace variate {

void register_continuous_families(DistributionRegistry& registry) {
  registry.add<Exponential, Gamma, Beta>();
}

}  // namespace variate
