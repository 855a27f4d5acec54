// A value that is not bound is built in each split that its users want, so none is ever held whole only to
// be sliced.

#include "variate/executor/sharding/local_graph.h"

#include <limits>
#include <tuple>

#include "variate/core/primitives.h"
#include "variate/executor/row_split.h"
#include "variate/executor/sharding/exchanges.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/kinds.h"
#include "variate/ops/promotion.h"
#include "variate/ops/reductions.h"
#include "variate/ops/shapes.h"
#include "variate/ops/views.h"

namespace variate::sharding {
namespace {

class Localizer {
 public:
  Localizer(const Graph& graph, const std::vector<Split>& inputs, const Exprs& draws, const Deal& deal)
      : graph_(graph), deal_(deal), splits_(graph, inputs, draws) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Expr& input = graph.inputs[i];
      Type type = input.type();
      type.shape = local_shape(type.shape, inputs[i]);
      const Expr& own = params_.emplace_back(placeholder(type, input->attrs.text("name")));
      if (inputs[i].rows == 1) {
        made({input, {}}) = gathered(input, inputs[i]).build({own});
      } else {
        made({input, inputs[i]}) = own;
      }
    }
  }

  /// The outputs in these splits, and any beyond them whole.
  Subgraph localize(std::span<const Split> outputs = {}) {
    Exprs checks, results;
    for (const Expr& check : graph_.checks) checks.push_back(get({check, {}}));
    for (std::size_t i = 0; i < graph_.outputs.size(); ++i)
      results.push_back(get({graph_.outputs[i], i < outputs.size() ? outputs[i] : Split{}}));
    if (!results.empty()) results[0] = after(results[0], checks);
    return {params_, results};
  }

 private:
  struct Wanted {
    Expr value;
    Split split;
  };
  /// What a value is built from in some split, and how.
  struct Recipe {
    std::vector<Wanted> needs;
    std::function<Expr(Exprs)> build;
  };

  RowRange range_in(const Shape& shape, const Split& split) const {
    const RowRange rows = deal_.of(split.rows);
    const std::int64_t each = shape[split.axis] / split.rows;
    return {rows.first * each, rows.count * each};
  }

  Shape local_shape(Shape shape, const Split& split) const {
    if (!split.is_whole()) shape[split.axis] = range_in(shape, split).count;
    return shape;
  }

  /// Undefined until it is built.
  Expr& made(const Wanted& wanted) {
    return made_[{wanted.value.node(), wanted.split.axis, wanted.split.rows}];
  }

  Expr get(const Wanted& root) {
    for (std::vector<Wanted> path{root}; !path.empty();) {
      const Wanted wanted = path.back();
      if (made(wanted).defined()) {
        path.pop_back();
        continue;
      }
      const Recipe recipe = recipe_for(wanted.value, wanted.split);
      Exprs args;
      for (const Wanted& need : recipe.needs) {
        if (!args.emplace_back(made(need)).defined()) path.push_back(need);
      }
      if (!std::ranges::all_of(args, &Expr::defined)) continue;
      const OriginScope origin(wanted.value->origin);
      made(wanted) = recipe.build(std::move(args));
    }
    return made(root);
  }

  Recipe recipe_for(const Expr& value, const Split& split) const {
    const Splits::Verdict& verdict = splits_[value];
    if (value->op.kind == Kind::loop) return for_loop(value);
    if (verdict.is_bound && split.is_whole()) return gathered(value, verdict.split);
    if (value->op.kind == Kind::result && split == verdict.split)
      return in_pieces(value, {{no_axis, {no_axis}}});
    if (split.is_whole())
      return in_pieces(value,
                       verdict.across.value_or(Cutting{{no_axis, std::vector(value->args.size(), no_axis)}}));
    const bool can_cut = !verdict.across && (!verdict.is_bound || split == verdict.split);
    const std::optional<Cutting> cutting = can_cut ? cutting_for(*value.node(), split) : std::nullopt;
    return cutting ? in_pieces(value, *cutting) : sliced(value, split);
  }

  Recipe gathered(const Expr& value, const Split& split) const {
    const std::int64_t first = range_in(value.shape(), split).first, whole = value.shape()[split.axis];
    return {{{value, split}},
            [=](const Exprs& part) { return all_gather(part[0], split.axis, first, whole); }};
  }

  Recipe sliced(const Expr& value, const Split& split) const {
    const RowRange own = range_in(value.shape(), split);
    return {{{value, {}}}, [=](const Exprs& whole) {
              return slice(whole[0], {split.axis}, {own.first}, {own.first + own.count});
            }};
  }

  /// A cutting with no rows leaves the node whole.
  Recipe in_pieces(const Expr& value, const Cutting& cutting) const {
    std::vector<Wanted> operands;
    for (std::size_t i = 0; i < value->op.operand_count(*value.node()); ++i)
      operands.push_back({value->args[i], cutting.arg(i)});
    return {operands, [=, this](Exprs args) {
              for (std::size_t i = args.size(); i < value->args.size(); ++i)
                args.push_back(shape_only(local_shape(value->args[i].shape(), cutting.arg(i))));
              return cutting.rows == 0 ? with_args(value, std::move(args))
                                       : piece(value, cutting, std::move(args));
            }};
  }

  Expr piece(const Expr& value, const Cutting& cutting, Exprs args) const {
    const Op& op = value->op;
    if (op.kind == Kind::reshape)
      return reshape_like(args[0], shape_only(local_shape(value.shape(), cutting.result())));
    if (op.kind == Kind::elementwise) return op.apply(std::move(args), value->attrs);
    Attrs attrs = value->attrs;
    if (const int axis = cutting.way.visited; axis != no_axis) {
      const Shape visited = visited_shape(*value.node());
      const RowRange own = range_in(visited, {axis, cutting.rows});
      Piece{axis, own.first, visited[axis]}.note_in(attrs);
    }
    if (op.kind == Kind::check || !cutting.result().is_whole()) return op.apply(std::move(args), attrs);
    const Combine combine =
        op.kind == Kind::accumulate ? static_cast<const StridedOp&>(op).combine : Combine::sum;
    if (combine == Combine::sum) return summed(op.apply(std::move(args), attrs));
    const bool has_no_extreme =
        combine != Combine::prod && !is_float(value.dtype()) && args[0].shape().size() == 0;
    using Limits = std::numeric_limits<std::int64_t>;
    return combined(
        has_no_extreme
            ? full(value.shape(), combine == Combine::max ? Limits::min() : Limits::max(), DType::int64)
            : op.apply(std::move(args), attrs),
        op);
  }

  static Expr summed(const Expr& part) {
    if (part.dtype() != DType::float32) return all_reduce(part);
    return cast(all_reduce(cast(part, DType::float64)), DType::float32);
  }

  /// Each rank reduces the parts of all, so that NaN and rounding go as they do in one process.
  Expr combined(const Expr& part, const Op& reduction) const {
    return reduction.apply({all_gather(unsqueeze(part, 0), 0, deal_.share.rank, deal_.share.ranks)},
                           {{"axis", std::int64_t{0}}});
  }

  Recipe for_loop(const Expr& value) const {
    const Splits::Loop& loop = splits_.loop(value);
    std::vector<Wanted> args;
    for (std::size_t i = 0; i < loop.args.size(); ++i) args.push_back({value->args[i], loop.args[i]});
    return {args, [&loop, value, this](Exprs local) {
              Attrs attrs = value->attrs;
              for (const LoopPart& part : loop.parts) {
                Localizer inside(part.graph, loop.args, {}, deal_);
                attrs.set(part.attr, std::make_shared<const Subgraph>(
                                         inside.localize(std::span(loop.args).subspan(part.first))));
              }
              if (attrs.has("backward")) attrs.set("state_bytes", state_bytes(loop));
              return value->op.apply(std::move(local), attrs);
            }};
  }

  /// The same on every rank, so that all keep the same states, and so make the same exchanges.
  std::int64_t state_bytes(const Splits::Loop& loop) const {
    const LoopPart& body = loop.parts.front();
    std::int64_t bytes = 1;
    for (std::size_t i = 0; i < body.graph.outputs.size(); ++i) {
      const Expr& state = body.graph.outputs[i];
      bytes += state.shape().size() * size_of(state.dtype()) /
               (loop.args[body.first + i].is_whole() ? 1 : deal_.share.ranks);
    }
    return bytes;
  }

  const Graph& graph_;
  const Deal& deal_;
  Splits splits_;
  Exprs params_;
  std::map<std::tuple<const Node*, int, std::int64_t>, Expr> made_;
};

}  // namespace

Subgraph local_graph(const Graph& graph, const std::vector<Split>& inputs, const Exprs& draws,
                     const Deal& deal) {
  return Localizer(graph, inputs, draws, deal).localize();
}

}  // namespace variate::sharding
