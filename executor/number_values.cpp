#include "variate/core/flat_map.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/core/walk.h"
#include "variate/executor/plan.h"
#include "variate/executor/row_split.h"
#include "variate/ops/broadcasting.h"

namespace variate {
namespace {

/// An output that is a checked input becomes a copy of it, which can share the loop that checks it.
void copy_checked_outputs(Graph& graph) {
  for (Expr& output : graph.outputs) {
    const auto checks_output = [&](const Expr& check) {
      return check->op.kind == Kind::check && same_node(check->args[1], output);
    };
    if (output->op.kind == Kind::input && output.shape().size() > max_row_elements &&
        std::ranges::any_of(graph.checks, checks_output))
      output = broadcast_like(output, shape_only(output.shape()));
  }
}

class Numbering {
 public:
  Numbering(std::vector<Value>& values, OwnForm own_form) : values_(values), own_form_(own_form) {}

  std::vector<ValueId> add(const Exprs& roots) {
    walk_graph(roots, std::bind_front(&Numbering::enter, this), std::bind_front(&Numbering::leave, this));
    return std::exchange(pending_, {});
  }

 private:
  struct Broadcast {
    Expr node;
    ValueId id;
  };

  Below enter(const Expr& node) {
    if (const auto known = ids_.find(node.node()); known != ids_.end()) {
      pending_.push_back(known->second);
      return {};
    }
    if (Expr form = own_form_ != nullptr ? own_form_(node) : Expr(); form.defined())
      return std::span(&(forms_[node.node()] = std::move(form)), 1);
    return std::span(node->args).first(node->op.operand_count(*node.node()));
  }

  /// A reshape, or a node that has another form, takes the number of the one value below it.
  void leave(const Expr& node) {
    if (node->op.kind != Kind::reshape && !forms_.contains(node.node())) {
      const auto first = pending_.end() - static_cast<std::ptrdiff_t>(node->op.operand_count(*node.node()));
      Value value{node, {first, pending_.end()}};
      pending_.erase(first, pending_.end());
      align(value);
      pending_.push_back(append(std::move(value)));
    }
    ids_.emplace(node.node(), pending_.back());
  }

  ValueId append(Value value) {
    values_.push_back(std::move(value));
    return static_cast<ValueId>(values_.size()) - 1;
  }

  /// Only this node is built again. Its users keep the old one, which has the same op and type.
  void align(Value& value) {
    const Node& node = *value.node.node();
    const Shape shape = visited_shape(node);
    Exprs args;
    for (std::size_t i = 0; i < value.operands.size(); ++i) {
      const Shape& own = node.args[i].shape();
      if (own == shape || !is_streamed(node, i) || own.squeezed() == shape.squeezed()) continue;
      if (args.empty()) args = node.args;
      const Broadcast wide = widened(args[i], value.operands[i], shape);
      args[i] = wide.node, value.operands[i] = wide.id;
    }
    if (args.empty()) return;
    const OriginScope origin(node.origin);
    value.node = with_args(value.node, std::move(args));
  }

  Broadcast widened(const Expr& operand, ValueId id, const Shape& shape) {
    std::vector<Broadcast>& made = broadcasts_[operand.node()];
    const auto found =
        std::ranges::find_if(made, [&](const Broadcast& wide) { return wide.node.shape() == shape; });
    if (found != made.end()) return *found;
    const Expr wide = broadcast_like(operand, shape_only(shape));
    return made.emplace_back(Broadcast{wide, append({wide, {id}})});
  }

  std::vector<Value>& values_;
  OwnForm own_form_;
  FlatNodeMap<ValueId> ids_;
  /// The numbers of the nodes that the walk has passed, until their user is left.
  std::vector<ValueId> pending_;
  NodeMap<Expr> forms_;
  NodeMap<std::vector<Broadcast>> broadcasts_;
};

}  // namespace

void number_values(Graph graph, OwnForm own_form, Plan& plan) {
  copy_checked_outputs(graph);
  Numbering numbering(plan.values, own_form);
  plan.inputs = numbering.add(graph.inputs);
  numbering.add(graph.checks);
  plan.outputs = numbering.add(graph.outputs);
  plan.output_types = types_of(graph.outputs);
}

}  // namespace variate
