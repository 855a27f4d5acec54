#include "variate/io/paddle/rules.h"

#include "variate/core/fail.h"
#include "variate/core/graph.h"
#include "variate/core/op.h"
#include "variate/core/primitives.h"
#include "variate/ops/broadcasting.h"
#include "variate/ops/joining.h"
#include "variate/ops/shapes.h"

namespace variate::paddle {
namespace {

/// An operand's numbers in one row. A list of tensors stands for their elements.
Expr as_row(const Exprs& operand) {
  Exprs rows;
  for (const Expr& part : operand) rows.push_back(part.rank() == 1 ? part : reshape(part, {-1}));
  return rows.size() == 1 ? rows[0] : concat(rows);
}

bool varies(const Expr& x) {
  const Exprs nodes = topological_order({x});
  return std::any_of(nodes.begin(), nodes.end(), [](const Expr& node) {
    return node->op.kind == Kind::input || node->op.kind == Kind::draw;
  });
}

Tensor constant_in(const Expr& setting) {
  if (varies(setting)) fail("a size, axis or bound is known only at run time");
  if (setting.shape().size() > Shape::max_rank) fail("a setting has shape {}", setting.shape());
  const Tensor* value = constant_value(setting);
  return value != nullptr ? *value : setting.eval();
}

/// The form in which the rule for `shape64` gives a dynamic size.
bool is_size(const Expr& x) {
  return x->args.size() == 1 && x->args[0]->op.name() == "size" && x->args[0]->attrs.has("axis");
}

bool only_moves_integers(const Expr& x) {
  const Op& op = x->op;
  return is_integer(x.dtype()) && (op.kind == Kind::read || op.kind == Kind::reshape ||
                                   op.name() == "concat" || op.name().starts_with("to_int"));
}

}  // namespace

const Expr& Call::operator[](std::size_t operand) const {
  if (!has(operand) || operands[operand].size() > 1) fail("operand {} is not one tensor", operand);
  return operands[operand][0];
}

Exprs Call::tensors() const {
  Exprs each;
  for (std::size_t i = 0; i < operands.size(); ++i) each.push_back((*this)[i]);
  return each;
}

bool Call::is_constant(std::size_t operand) const { return !varies((*this)[operand]); }

Shape Call::integers(std::size_t operand) const {
  return constant_in(as_row(operands.at(operand))).to_vector<std::int64_t>();
}

std::int64_t Call::integer(std::size_t operand) const {
  return constant_in((*this)[operand]).item<std::int64_t>();
}

double Call::number(std::size_t operand) const { return constant_in((*this)[operand]).item<double>(); }

void Call::expect(const std::string& attr, const Attr& value) const {
  Attrs expected = attrs;
  expected.set(attr, value);
  if (!(expected == attrs)) fail("this value of the attr '{}' is not supported", attr);
}

// Each dynamic size is replaced by a code below -1, which shows where slicing and joining have put it.
Sizes::Sizes(const Exprs& operand) {
  const Expr row = as_row(operand);
  std::vector<Source> found;
  NodeMap<Expr> codes;
  for (const Expr& node : topological_order({row}, is_size)) {
    if (!is_size(node)) continue;
    const Expr& size = node->args[0];
    found.push_back({size->args[0], static_cast<int>(size->attrs.integers("axis")[0])});
    codes[node.node()] = Tensor(-1 - std::ssize(found));
  }
  const auto move_codes = [](const Expr& node, Exprs args) {
    Expr coded = with_args(node, std::move(args));
    if (coded.node() != node.node() && !only_moves_integers(node))
      fail("a size is computed from a dynamic dimension");
    return coded;
  };
  fixed = constant_in(rewrite({row}, move_codes, codes)[0]).to_vector<std::int64_t>();
  for (int position = 0; position < fixed.rank(); ++position) {
    if (fixed[position] >= dynamic) continue;
    if (fixed[position] < -1 - std::ssize(found)) fail("a size is {}", fixed[position]);
    sources[position] = found[-2 - fixed[position]];
    fixed[position] = 1;
  }
}

Sizes::Sizes(const Shape& fixed, int position, const Source& source)
    : fixed(fixed), sources{{position, source}} {
  this->fixed[position] = 1;
}

Expr Sizes::like() const {
  Shape shape = fixed;
  std::replace(shape.begin(), shape.end(), dynamic, std::int64_t{1});
  Expr like = broadcast_to(false, shape);
  for (const auto& [position, source] : sources) {
    const Shape along = Shape{dynamic} + Shape::filled(shape.rank() - position - 1, 1);
    like = broadcast_like(like, reshape(iota(source.tensor, source.axis), along));
  }
  return like;
}

Exprs Rule::operator()(const Call& call) const {
  signature.check_count(call.operands.size());
  signature.check_names(call.attrs);
  for (std::size_t i = 0; i < signature.required; ++i) {
    if (!call.has(i)) fail("argument '{}' is missing", signature.params[i]);
  }
  return build(call);
}

const Rule* Rules::find(std::string_view name) const {
  const auto found = rules_.find(name);
  return found == rules_.end() ? nullptr : &found->second;
}

const Rules& rules() {
  static const Rules all = [] {
    Rules rules;
    for (const auto add : {add_math_rules, add_layout_rules, add_layer_rules, add_draw_rules}) add(rules);
    return rules;
  }();
  return all;
}

std::int64_t fixed_length(const Expr& x, std::int64_t axis) {
  const std::int64_t length = x.shape()[axis_index(axis, x.rank())];
  if (length == dynamic) fail("axis {} of {} must have a fixed size", axis, x.shape());
  return length;
}

}  // namespace variate::paddle
