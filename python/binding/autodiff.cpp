// Gradients, in both modes.

#include "variate/core/autodiff.h"

#include <nanobind/stl/vector.h>

#include <unordered_set>

#include "python/binding/eager.h"
#include "python/binding/topics.h"
#include "variate/core/gradient_paths.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"

namespace variate::python {
namespace {

/// `values`, rebuilt so that no gradient passes through any of `stopped`.
nb::list stopping(nb::handle values, nb::handle stopped) {
  std::unordered_set<const Node*> nodes;
  for (const Expr& value : to_exprs(stopped)) nodes.insert(value.node());
  return wrap(rewrite(to_exprs(values), [&](const Expr& node, Exprs args) {
    if (!nodes.contains(node.node())) return with_args(node, std::move(args));
    return stop_gradient(with_args(node, std::move(args)));
  }));
}

/// A weight that is None stands for ones.
nb::list weighted_gradients(nb::handle target_list, nb::handle wrt, const nb::list& weight_list) {
  const Exprs targets = to_exprs(target_list);
  Exprs weights;
  for (const nb::handle weight : weight_list)
    weights.push_back(weight.is_none() ? full_like(targets.at(weights.size()), 1) : to_expr(weight));
  return wrap(gradients(targets, to_exprs(wrt), weights));
}

}  // namespace

void bind_autodiff(nb::module_& module) {
  module.def("gradients", &weighted_gradients);
  module.def("stopping", &stopping);
  module.def("keeps_history", [] { return keeps_history(); });
  module.def("keep_history", [](bool keeps) { keeps_history() = keeps; });
  module.def("leaf", &leaf);
  module.def("depends_on_a_leaf", &depends_on_a_leaf);
  module.def("reaches", [](nb::handle roots, nb::handle sources) {
    return gradient_reaches(to_exprs(roots), to_exprs(sources));
  });
  module.def("leaves_of", [](nb::handle roots) {
    nb::list leaves;
    for (const auto& [number, node] : leaves_of(to_exprs(roots)))
      leaves.append(nb::make_tuple(number, wrap_as_is(node)));
    return leaves;
  });
}

}  // namespace variate::python
