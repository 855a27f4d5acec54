// `cond` and `while_loop` as a person writes them, with their functions as blocks of nodes.

#include "variate/core/fail.h"
#include "variate/io/node_reader.h"
#include "variate/ops/control.h"

namespace variate::io {

// A saved file has the primitive `while_loop`, whose body is an attr.
bool NodeReader::has_blocks(const Json& node) {
  const Json *op = node.find("op"), *attrs = node.find("attrs");
  if (op == nullptr || !is_name(*op)) return false;
  return op->text() == "cond" || (op->text() == "while_loop" && attrs == nullptr);
}

Exprs NodeReader::read_cond(const Json& args) {
  at_place("args", [&] { args.allow_keys({"pred", "true_fn", "false_fn"}); });
  const Json& pred = args.at("pred");
  return cond(
      at_place("pred", [&] { return argument(pred).tensor(); }), [&] { return read_block(args, "true_fn"); },
      [&] { return read_block(args, "false_fn"); });
}

Exprs NodeReader::read_while_loop(const Json& args) {
  at_place("args", [&] { args.allow_keys({"cond", "body", "loop_vars"}); });
  const Json& loop_vars = args.at("loop_vars");
  Names names;
  Exprs start;
  at_place("loop_vars", [&] {
    for (const Json::Member& member : loop_vars.object()) {
      names.push_back(member.name);
      start.push_back(argument(member.value).tensor());
    }
  });
  const auto goes_on = [&](const Exprs& values) {
    const Exprs flags = read_block(args, "cond", names, values);
    if (flags.size() != 1) fail("cond: there are {} results, expected 1", flags.size());
    return flags[0];
  };
  return while_loop(
      goes_on, [&](const Exprs& values) { return read_block(args, "body", names, values); }, start);
}

Exprs NodeReader::read_block(const Json& args, const char* key, const Names& params, const Exprs& values) {
  const Json& block = args.at(key);
  return at_place(key, [&] {
    block.allow_keys({"nodes", "results", "doc"});
    NodeReader inner(subgraphs_);
    inner.outer_ = this;
    for (std::size_t i = 0; i < params.size(); ++i) inner.define(params[i], values[i]);
    if (const Json* nodes = block.find("nodes")) inner.read(*nodes);
    const Json& listed = block.at("results");
    Exprs results;
    at_place("results", [&] {
      for (const Json& result : listed.list())
        results.push_back(is_name(result) ? inner.tensor(result.text()) : inner.argument(result).tensor());
    });
    depth_ = std::max(depth_, inner.depth_ + 1);
    return results;
  });
}

}  // namespace variate::io
