#pragma once

#include "variate/core/registry.h"
#include "variate/ops/axes.h"

namespace variate {

/// Every tensor op by name: the built-in ones, and any that the application adds before it starts threads.
Registry& op_registry();

// Each topic registers its ops by an explicit call, since a static link drops self-registering objects.
void register_arithmetic(Registry& registry);
void register_bessel_functions(Registry& registry);
void register_broadcasting(Registry& registry);
void register_casts(Registry& registry);
void register_checks(Registry& registry);
void register_control(Registry& registry);
void register_cumsum(Registry& registry);
void register_draws(Registry& registry);
void register_elementary(Registry& registry);
void register_fed_sizes(Registry& registry);
void register_gamma_functions(Registry& registry);
void register_incomplete_functions(Registry& registry);
void register_jacobians(Registry& registry);
void register_joining(Registry& registry);
void register_logic(Registry& registry);
void register_loops(Registry& registry);
void register_matmul(Registry& registry);
void register_normal_functions(Registry& registry);
void register_reductions(Registry& registry);
void register_shapes(Registry& registry);
void register_statistics(Registry& registry);
void register_triangular(Registry& registry);
void register_views(Registry& registry);
void register_weighted_index(Registry& registry);

/// Registers a composite that takes the attrs "axis" and "keepdim".
void register_reduction(Registry& registry, const char* name,
                        Expr (*reduction)(const Expr&, const Axes&, bool));

}  // namespace variate
