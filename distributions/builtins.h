#pragma once
// Each group registers its members by an explicit call, since a static link drops self-registering objects.

#include "variate/distributions/registry.h"

namespace variate {

void register_category_families(DistributionRegistry& registry);
void register_composite_families(DistributionRegistry& registry);
void register_continuous_divergences(DistributionRegistry& registry);
void register_continuous_families(DistributionRegistry& registry);
void register_count_families(DistributionRegistry& registry);
void register_elementary_families(DistributionRegistry& registry);
void register_multivariate_families(DistributionRegistry& registry);
void register_composite_transforms(DistributionRegistry& registry);
void register_elementary_transforms(DistributionRegistry& registry);
void register_vector_transforms(DistributionRegistry& registry);
void register_simplex_families(DistributionRegistry& registry);

}  // namespace variate
