#include "tests/support/plain_evaluation.h"

#include <cmath>
#include <limits>

#include "variate/core/graph.h"
#include "variate/executor/row_split.h"
#include "variate/executor/specialize.h"
#include "variate/ops/draw_op.h"
#include "variate/ops/kinds.h"

namespace variate::test {
namespace {

using Tensors = std::vector<Tensor>;

Tensors evaluate(const Subgraph& graph, const Tensors& inputs, const RunKey& key);

std::int64_t dot(const Shape& coordinates, const Shape& strides) {
  std::int64_t offset = 0;
  for (int axis = 0; axis < strides.rank(); ++axis) offset += coordinates[axis] * strides[axis];
  return offset;
}

/// The element of `x` that is broadcast to these coordinates.
const std::byte* element(const Tensor& x, const Shape& at) {
  std::int64_t offset = 0;
  for (int axis = 0, added = at.rank() - x.shape().rank(); axis < x.shape().rank(); ++axis) {
    if (x.shape()[axis] != 1) offset = offset * x.shape()[axis] + at[added + axis];
  }
  return x.bytes() + offset * size_of(x.dtype());
}

std::int64_t partner(const Layout& layout, const Tensors& args, const Shape& at) {
  const std::int64_t offset = layout.offset + dot(at, layout.strides);
  if (args.size() == 1) return offset;
  const std::int64_t index = *reinterpret_cast<const std::int64_t*>(element(args[1], at));
  if (index < -layout.index_limit || index >= layout.index_limit) throw Error("index out of range");
  return offset + (index < 0 ? index + layout.index_limit : index) * layout.index_stride;
}

template <class T>
void accumulate(const Node& node, const Layout& layout, const Tensors& args, Tensor& out) {
  using Wide = std::conditional_t<std::is_floating_point_v<T>, double, std::int64_t>;
  using Limits = std::numeric_limits<Wide>;
  const Wide highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  const Combine how = static_cast<const StridedOp&>(node.op).combine;
  std::vector<Wide> totals(out.size(), how == Combine::sum    ? 0
                                       : how == Combine::prod ? 1
                                       : how == Combine::max  ? -highest
                                                              : highest);
  for (std::int64_t i = 0; i < args[0].size(); ++i) {
    Wide& total = totals[partner(layout, args, unravel(i, args[0].shape()))];
    const Wide x = args[0].values<T>()[i];
    total = how == Combine::sum    ? total + x
            : how == Combine::prod ? total * x
            : how == Combine::max  ? math::max(total, x)
                                   : math::min(total, x);
  }
  std::ranges::transform(totals, out.data<T>(), [](Wide total) { return static_cast<T>(total); });
}

void by_rows(const Node& node, const Tensors& args, Tensor& out) {
  const auto& op = static_cast<const RowsOp&>(node.op);
  std::vector<const std::byte*> data;
  for (const Tensor& arg : args) data.push_back(arg.bytes());
  const std::int64_t rows = out.shape().head(op.row_rank(arg_types(node), out.shape(), node.attrs)).size();
  if (out.size() > 0 && op.kernel(arg_types(node), node.type,
                                  node.attrs)({data.data(), out.writable_bytes(), 0, rows}) < rows) {
    throw Error("a row has a fault");
  }
}

void by_elements(const Node& node, const Tensors& args, const RunKey& key, Tensor& out) {
  const Shape shape = visited_shape(node);
  const Layout layout = node.op.kind == Kind::read ? static_cast<const StridedOp&>(node.op).layout(
                                                         arg_types(node), shape, node.attrs)
                                                   : Layout{};
  const std::int64_t bytes = size_of(out.dtype());
  std::vector<const std::byte*> values(args.size());
  for (std::int64_t i = 0, count = shape.size(); i < count; ++i) {
    const Shape at = unravel(i, shape);
    if (node.op.kind == Kind::read) {
      std::copy_n(args[0].bytes() + partner(layout, args, at) * bytes, bytes,
                  out.writable_bytes() + i * bytes);
      continue;
    }
    std::ranges::transform(args, values.begin(), [&](const Tensor& arg) { return element(arg, at); });
    if (node.op.kind == Kind::check) {
      if (*values[0] == std::byte{0}) throw Error("a check failed");
    } else if (node.op.kind == Kind::draw) {
      static_cast<const DrawOp&>(node.op).eval(out.dtype(), DrawKey(node.attrs).in(key), i, values.data(),
                                               out.writable_bytes() + i * bytes);
    } else {
      static_cast<const ElementwiseOp&>(node.op).eval(args.back().dtype(), values.data(),
                                                      out.writable_bytes() + i * bytes);
    }
  }
}

Tensors repeated(const Node& node, Tensors args, const RunKey& key) {
  const Subgraph& body = node.attrs.subgraph("body");
  std::int64_t pass = 0;
  for (; args[0].item<bool>(); ++pass)
    std::ranges::copy(evaluate(body, args, key.in_pass(pass)), args.begin());
  args.resize(body.results.size());
  args.emplace_back(pass);
  return args;
}

/// Keeps the state of every pass.
Tensors in_reverse(const Node& node, Tensors args, const RunKey& key) {
  const Subgraph &body = node.attrs.subgraph("body"), &backward = node.attrs.subgraph("backward");
  const auto carried = args.begin() + 1, state = carried + std::ssize(backward.results);
  std::vector<Tensors> tape;
  while (std::ssize(tape) < args[0].item<std::int64_t>()) {
    tape.emplace_back(state, args.end());
    std::ranges::copy(evaluate(body, args, key.in_pass(tape.size() - 1)), state);
  }
  for (; !tape.empty(); tape.pop_back()) {
    std::ranges::copy(tape.back(), state);
    std::ranges::copy(evaluate(backward, args, key.in_pass(tape.size() - 1)), carried);
  }
  return {carried, state};
}

Tensors compute(const Node& node, Tensors args, const RunKey& key) {
  if (node.op.kind == Kind::constant) return {node.attrs.tensor("value").to(node.type.dtype)};
  if (node.op.kind == Kind::reshape) return {args[0].reshaped(node.type.shape)};
  if (node.op.kind == Kind::result) return {args[node.attrs.integer("index")]};
  if (node.op.kind == Kind::loop)
    return (node.attrs.has("backward") ? in_reverse : repeated)(node, args, key);
  Tensor out(node.type.dtype, node.type.shape);
  if (node.op.kind == Kind::rows) {
    by_rows(node, args, out);
  } else if (node.op.kind == Kind::accumulate) {
    const Layout layout =
        static_cast<const StridedOp&>(node.op).layout(arg_types(node), out.shape(), node.attrs);
    with_type(out.dtype(), [&]<class T>(T) { accumulate<T>(node, layout, args, out); });
  } else {
    by_elements(node, args, key, out);
  }
  return {out};
}

Tensors evaluate(const Subgraph& graph, const Tensors& inputs, const RunKey& key) {
  std::vector<Shape> shapes;
  for (const Tensor& input : inputs) shapes.push_back(input.shape());
  SizeRules unused;
  const Graph known = specialize(graph, shapes, unused);
  NodeMap<Tensors> values;
  for (std::size_t i = 0; i < inputs.size(); ++i) values[known.inputs[i].node()] = {inputs[i]};
  for (const Expr& node : topological_order(known.roots())) {
    if (node->op.kind == Kind::input || node->op.kind == Kind::shape) continue;
    Tensors args;
    for (std::size_t i = 0; i < node->op.operand_count(*node.node()); ++i) {
      std::ranges::copy(values.at(node->args[i].node()), std::back_inserter(args));
    }
    values[node.node()] = compute(*node.node(), std::move(args), key);
  }
  Tensors outputs;
  for (const Expr& output : known.outputs) outputs.push_back(values.at(output.node())[0]);
  return outputs;
}

}  // namespace

Tensors evaluate_plainly(const Program& program, const Feeds& feeds, const Exprs& fetches,
                         Generator generator) {
  Subgraph graph{{}, fetches};
  Tensors inputs;
  for (const Feed& feed : feeds) {
    graph.params.push_back(program.input(feed.name));
    inputs.push_back(feed.value.to(graph.params.back().dtype()));
  }
  return evaluate(graph, inputs, {generator});
}

}  // namespace variate::test
