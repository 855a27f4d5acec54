#include "variate/distributions/builtins.h"
#include "variate/distributions/families/independent.h"
#include "variate/distributions/families/mixture.h"
#include "variate/distributions/families/transformed.h"
#include "variate/distributions/families/truncated.h"
#include "variate/distributions/families/truncated_normal.h"

namespace variate {

Distribution IndependentLaw::part_against(const IndependentLaw& other) const {
  return rank <= other.rank ? base : Independent(base, rank - other.rank);
}

void register_composite_families(DistributionRegistry& registry) {
  registry.add<Independent, TransformedDistribution, MixtureSameFamily, Truncated, TruncatedNormal>();
}

}  // namespace variate
