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
  // Even a node that reads no parameter is built anew, or a `trace` under way would take it for an outer one.
  const auto anew = [](const Expr& node, Exprs&& own) { return node->op.apply(std::move(own), node->attrs); };
  return rewrite(results, anew, given);
}

Subgraph Subgraph::without_checks() const {
  const auto unchecked = [](const Expr& node, Exprs&& args) {
    return node->op.kind == Kind::check ? Expr(true) : with_args(node, std::move(args));
  };
  return {params, rewrite(results, unchecked)};
}

Exprs placeholders(Types types) {
  Exprs values;
  for (const Type& type : types) values.push_back(placeholder(type));
  return values;
}

Traced trace(Types params, const std::function<Exprs(const Exprs&)>& function) {
  const std::uint64_t first_serial = shape_only({})->serial;
  Subgraph subgraph{placeholders(params), {}};
  const Exprs open = function(subgraph.params);

  const auto is_outer = [&](const Expr& value) {
    // A node with several results cannot be an argument, so it is their picks that are captured.
    const Expr& source = value->op.kind == Kind::result ? value->args[0] : value;
    return source->serial < first_serial ||
           (value->op.kind == Kind::input && !value->attrs.text("name").empty());
  };
  Exprs captures;
  NodeMap<Expr> given;
  for (const Expr& value : topological_order(open, is_outer)) {
    if (!is_outer(value)) continue;
    captures.push_back(value);
    subgraph.params.push_back(given[value.node()] = placeholder(value.type()));
  }
  subgraph.results = rewrite(open, with_args, given);
  return {std::make_shared<const Subgraph>(std::move(subgraph)), std::move(captures)};
}

}  // namespace variate
