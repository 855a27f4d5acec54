#include "variate/core/subgraph.h"

#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"

namespace variate {

Exprs Subgraph::operator()(const Exprs& args) const {
  if (args.size() != params.size())
    fail("a subgraph got {} arguments, expected {}", args.size(), params.size());
  NodeMap<Expr> given;
  for (std::size_t i = 0; i < args.size(); ++i) given[params[i].node()] = args[i];
  return rewrite(results, with_args, std::move(given));
}

Traced trace(Types params, const std::function<Exprs(const Exprs&)>& function) {
  const std::uint64_t first_serial = shape_only({})->serial;
  Subgraph subgraph;
  for (const Type& type : params) subgraph.params.push_back(placeholder(type));
  const Exprs open = function(subgraph.params);

  const auto is_outer = [&](const Expr& value) {
    return value->serial < first_serial ||
           (value->op.kind == Kind::input && !value->attrs.text("name").empty());
  };
  Exprs captures;
  NodeMap<Expr> given;
  for (const Expr& value : topological_order(open, is_outer)) {
    if (!is_outer(value)) continue;
    captures.push_back(value);
    subgraph.params.push_back(given[value.node()] = placeholder(value.type()));
  }
  subgraph.results = rewrite(open, with_args, std::move(given));
  return {std::make_shared<const Subgraph>(std::move(subgraph)), std::move(captures)};
}

}  // namespace variate
