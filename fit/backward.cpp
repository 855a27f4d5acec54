#include "variate/fit/backward.h"

#include <unordered_set>

#include "variate/core/autodiff.h"
#include "variate/core/fail.h"
#include "variate/core/gradient_paths.h"
#include "variate/core/program.h"

namespace variate {

ParameterGradients append_backward(const Expr& loss, const Exprs& parameters) {
  const Program program = default_main_program();
  Exprs candidates = parameters;
  if (parameters.empty()) {
    for (const Parameter& parameter : program.parameters()) candidates.push_back(parameter.value);
  }
  std::unordered_set<const Node*> reached;
  for (const Expr& node : reached_by_gradient({loss})) reached.insert(node.node());
  Exprs chosen;
  for (const Expr& candidate : candidates) {
    const Parameter* parameter = program.parameter_of(candidate);
    if (parameter == nullptr)
      fail("parameters[{}] is not a parameter of the current Program", &candidate - candidates.data());
    if (parameter->trainable && reached.erase(candidate.node()) > 0) chosen.push_back(candidate);
  }
  const Exprs slopes = gradients(loss, chosen);
  ParameterGradients pairs;
  for (std::size_t i = 0; i < chosen.size(); ++i) pairs.push_back({chosen[i], slopes[i]});
  return pairs;
}

}  // namespace variate
