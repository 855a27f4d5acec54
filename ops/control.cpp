#include "variate/ops/control.h"

#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/core/program.h"
#include "variate/core/sweep.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/builtins.h"
#include "variate/ops/logic.h"
#include "variate/ops/loops.h"
#include "variate/ops/patterns.h"
#include "variate/ops/promotion.h"
#include "variate/ops/shapes.h"

namespace variate {
namespace {

/// Zeros that hold the place of a result of `cond`, in the shape that both branches must give it.
struct CondResult : Op {
  CondResult() : Op({"cond_result", "if_true if_false", "dtype weak"}, Kind::lowered, 0) {}
  Type infer(Types args, const Attrs& attrs) const override {
    const Shape &a = args[0].shape, &b = args[1].shape;
    if (!may_match(a, b)) fail("true_fn gives shape {}, but false_fn gives {}", a, b);
    return {attrs.dtype("dtype"), broadcast(a, b), attrs.flag("weak")};
  }
  Expr lower(const Expr& node) const override {
    return broadcast_like(Tensor(0).to(node.dtype()), shape_only(node.shape()));
  }
};

bool is_plain_number(const Expr& x) { return x.type().weak && x.rank() == 0; }

Expr as_flag(const Expr& x, const char* role) {
  if (x.dtype() != DType::boolean || !may_equal(x.shape().size(), 1))
    fail("{} is {}{}, expected one bool", role, x.dtype(), x.shape());
  return x.rank() == 0 ? x : reshape(x, {});
}

/// Whether x is a literal that can take the dtype of `other`.
bool adapts_to(const Expr& x, const Expr& other) {
  return x.type().weak && common_type(Exprs{x, other}).dtype == other.dtype();
}

/// A literal in the dtype of the value that it replaces, and a plain number in its shape too.
Expr adapted(const Expr& x, const Expr& replaced) {
  const Expr typed = convert(x, replaced.type());
  return is_plain_number(x) && replaced.rank() > 0 ? broadcast_like(typed, replaced) : typed;
}

/// The results of a traced function, built outside it to lend their types. They are never computed.
Exprs stand_ins(const Traced& function, const Exprs& args) {
  return function.subgraph->without_checks()(joined(args, function.captures));
}

/// A static shape needs no stand-in, which would only lengthen the graph.
Expr shape_lender(const Expr& x) { return x.shape().is_static() ? broadcast_to(false, x.shape()) : x; }

Exprs blank_results(const Exprs& if_true, const Exprs& if_false) {
  if (if_true.size() != if_false.size())
    fail("cond: true_fn gives {} values, but false_fn gives {}", if_true.size(), if_false.size());
  Exprs blanks;
  for (std::size_t i = 0; i < if_true.size(); ++i) {
    const Expr &a = if_true[i], &b = if_false[i];
    const Expr &like_a = is_plain_number(a) ? b : a, &like_b = is_plain_number(b) ? like_a : b;
    const Type& type = adapts_to(a, b) ? b.type() : a.type();
    if (!may_match(like_a.shape(), like_b.shape()) || (b.dtype() != type.dtype && !adapts_to(b, a))) {
      fail("cond: value {} is {}{} from true_fn, but {}{} from false_fn", i, a.dtype(), a.shape(), b.dtype(),
           b.shape());
    }
    blanks.push_back(build<CondResult>({shape_lender(like_a), shape_lender(like_b)},
                                       {{"dtype", type.dtype}, {"weak", type.weak}}));
  }
  return blanks;
}

/// The branch's results if `flag`, and otherwise `values`: a loop of one pass or none.
Exprs replaced_if(const Expr& flag, const Traced& branch, const Exprs& values) {
  const Exprs start = joined({flag}, values), carried = placeholders(types_of(start));
  Subgraph body{joined(carried, branch.subgraph->params), {false}};
  for (const Expr& result : branch.subgraph->results)
    body.results.push_back(adapted(result, carried[body.results.size()]));
  return run_while(std::move(body), joined(start, branch.captures));
}

/// A Program makes its updates on every run, so one that is set here would not wait for its branch or pass.
Traced trace_block(const char* call, Types params, const std::function<Exprs(const Exprs&)>& function) {
  const Program* program = Program::current();
  const std::uint64_t revision = program != nullptr ? program->revision() : 0;
  Traced traced = trace(params, function);
  if (program != nullptr && program->revision() != revision)
    fail("{}: a parameter cannot be updated in here; return the loss, and minimize that outside", call);
  return traced;
}

/// The long tensors that a body gathers from at changing positions, and computes the same on every pass.
Exprs tables_in(const Subgraph& body, std::size_t carried) {
  constexpr std::int64_t few_elements = 64;
  const Exprs order = topological_order(body.results);
  NodeSet changing, computed;
  for (std::size_t i = 0; i < carried; ++i) changing.insert(body.params[i].node());
  for (const Expr& value : order) {
    const bool may_draw = value->op.kind == Kind::draw || value->op.kind == Kind::loop;
    if (may_draw ||
        std::ranges::any_of(value->args, [&](const Expr& x) { return changing.contains(x.node()); }))
      changing.insert(value.node());
  }
  const auto is_only_moved = [](const Expr& x) {
    return x->args.empty() || x->op.kind == Kind::reshape || is_after(x);
  };
  Exprs tables;
  for (const Expr& result : body.results) computed.insert(result.node());
  for (std::size_t i = order.size(); i-- > 0;) {
    const Node& node = *order[i].node();
    if (!computed.contains(&node) || !changing.contains(&node)) continue;
    for (std::size_t arg = 0; arg < node.op.operand_count(node); ++arg)
      computed.insert(node.args[arg].node());
    if (!is_gather(order[i]) || changing.contains(node.args[0].node())) continue;
    const Expr& source = node.args[0];
    const bool is_long = !source.shape().is_static() || source.shape().size() > few_elements;
    if (is_long && !std::ranges::all_of(topological_order({source}), is_only_moved)) tables.push_back(source);
  }
  return tables;
}

/// Left in the body, a table and its gradient would cost their whole length on every pass. They are computed
/// in a branch before the loop, so that a loop of no passes still runs none of their checks.
Traced with_tables_captured(Traced body, const Expr& has_passes) {
  const Subgraph& whole = *body.subgraph;
  const std::size_t carried = whole.params.size() - body.captures.size();
  const Exprs tables = tables_in(whole, carried);
  if (tables.empty()) return body;
  const Subgraph of_captures{
      {whole.params.begin() + static_cast<std::ptrdiff_t>(carried), whole.params.end()}, tables};
  const Traced branch{std::make_shared<const Subgraph>(of_captures), body.captures};
  const Exprs likes = stand_ins(branch, {}), params = placeholders(types_of(tables));
  NodeMap<Expr> given;
  for (std::size_t i = 0; i < tables.size(); ++i) given[tables[i].node()] = params[i];
  const Subgraph rest{joined(whole.params, params), rewrite(whole.results, with_args, given)};
  return {std::make_shared<const Subgraph>(rest),
          joined(body.captures, replaced_if(has_passes, branch, blank_results(likes, likes)))};
}

/// A loop's values at its start. Those given as literals widen until the body keeps their types.
class LoopStart {
 public:
  explicit LoopStart(const Exprs& given) : values(given), given_(given) {
    for (Expr& value : values) value = convert(value, common_type(Exprs{value, false}));
  }

  /// Whether any value changed, so that the body must be traced again.
  bool widen_for(const Traced& body) {
    const Exprs before = values;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!given_[i].type().weak) continue;
      const Type &now = before[i].type(), &next = body.subgraph->results[i + 1].type();
      if (!is_float(now.dtype) && next.weak) values[i] = convert(before[i], next);
      if ((!is_float(now.dtype) || now.weak) && is_float(next.dtype) && !next.weak)
        values[i] = cast(before[i], next.dtype);
      if (now.shape.empty() && !next.shape.empty())
        values[i] = broadcast_like(values[i], shape_lender(stand_ins(body, joined({true}, before))[i + 1]));
    }
    return !same_nodes(values, before);
  }

  Exprs values;

 private:
  const Exprs& given_;
};

}  // namespace

// Being two loops, a branch needs nothing of its own from autodiff or from a back end.
Exprs cond(const Expr& pred, const std::function<Exprs()>& true_fn, const std::function<Exprs()>& false_fn) {
  const Expr flag = as_flag(pred, "cond: pred");
  const Traced if_true = trace_block("cond", {}, [&](const Exprs& /*none*/) { return true_fn(); });
  const Traced if_false = trace_block("cond", {}, [&](const Exprs& /*none*/) { return false_fn(); });
  const Exprs blanks = blank_results(stand_ins(if_true, {}), stand_ins(if_false, {}));
  return replaced_if(!flag, if_false, replaced_if(flag, if_true, blanks));
}

Expr cond(const Expr& pred, const std::function<Expr()>& true_fn, const std::function<Expr()>& false_fn) {
  return cond(
      pred, [&] { return Exprs{true_fn()}; }, [&] { return Exprs{false_fn()}; })[0];
}

Exprs while_loop(const std::function<Expr(const Exprs&)>& cond,
                 const std::function<Exprs(const Exprs&)>& body, const Exprs& loop_vars) {
  const auto with_flag = [&](const Exprs& values) {
    return joined({as_flag(cond(values), "while_loop: the condition")}, values);
  };
  const auto pass = [&](const Exprs& carried) {
    Exprs next = body({carried.begin() + 1, carried.end()});
    if (next.size() != loop_vars.size())
      fail("while_loop: the body turns {} values into {}", loop_vars.size(), next.size());
    for (std::size_t i = 0; i < next.size(); ++i) {
      if (adapts_to(next[i], carried[i + 1])) next[i] = adapted(next[i], carried[i + 1]);
    }
    return with_flag(next);
  };
  LoopStart start(loop_vars);
  while (true) {
    const Traced traced = trace_block("while_loop", types_of(joined({true}, start.values)), pass);
    if (start.widen_for(traced)) continue;
    const Exprs first = with_flag(start.values);
    const Traced lean = with_tables_captured(traced, first[0]);
    return run_while(*lean.subgraph, joined(first, lean.captures));
  }
}

void register_control(Registry& registry) { registry.add<CondResult>(); }

}  // namespace variate
