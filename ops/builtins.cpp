#include "variate/ops/builtins.h"

#include "variate/core/autodiff.h"
#include "variate/core/primitives.h"

namespace variate {

Registry& op_registry() {
  static Registry registry = [] {
    Registry builtins;
    register_primitives(builtins);
    register_autodiff(builtins);
    register_arithmetic(builtins);
    register_bessel_functions(builtins);
    register_broadcasting(builtins);
    register_casts(builtins);
    register_checks(builtins);
    register_control(builtins);
    register_cumsum(builtins);
    register_draws(builtins);
    register_elementary(builtins);
    register_fed_sizes(builtins);
    register_gamma_functions(builtins);
    register_incomplete_functions(builtins);
    register_jacobians(builtins);
    register_joining(builtins);
    register_logic(builtins);
    register_loops(builtins);
    register_matmul(builtins);
    register_normal_functions(builtins);
    register_reductions(builtins);
    register_shapes(builtins);
    register_statistics(builtins);
    register_triangular(builtins);
    register_views(builtins);
    register_weighted_index(builtins);
    return builtins;
  }();
  return registry;
}

}  // namespace variate
