#include "variate/core/gradient_paths.h"

#include "variate/core/flat_map.h"
#include "variate/core/op.h"

namespace variate {

Exprs reached_by_gradient(const Exprs& roots, const std::function<bool(const Expr&)>& stop) {
  Exprs reached;
  FlatNodeSet seen;
  const auto reach = [&](const Expr& x) {
    if ((is_float(x.dtype()) || !x->results.empty()) && seen.insert(x.node()).second) reached.push_back(x);
  };
  for (const Expr& root : roots) reach(root);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (stop && stop(reached[next])) continue;
    const Node& node = *reached[next].node();
    for (std::size_t i = 0; i < node.args.size(); ++i) {
      if (node.op.differentiable(node, i)) reach(node.args[i]);
    }
  }
  return reached;
}

std::vector<bool> gradient_reaches(const Exprs& roots, const Exprs& sources) {
  FlatNodeSet reached;
  for (const Expr& node : reached_by_gradient(roots)) reached.insert(node.node());
  std::vector<bool> flags;
  for (const Expr& source : sources) flags.push_back(reached.contains(source.node()));
  return flags;
}

}  // namespace variate
