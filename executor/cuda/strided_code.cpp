#include "variate/executor/cuda/strided_code.h"

namespace variate::cuda {
namespace {

Layout layout_at(const Node& node, const Sizes& sizes) {
  return static_cast<const StridedOp&>(node.op).layout(sizes(node.args), sizes(node.type.shape), node.attrs);
}

}  // namespace

Layout planned_layout(const Node& node) { return layout_at(node, {}); }

std::string StridedCode::field(const std::function<std::int64_t(const Layout&)>& pick) const {
  const SizeRules& sizes = block_.table.plan.sizes;
  const auto is_dynamic = [&](const Expr& arg) { return sizes.is_dynamic(arg.shape()); };
  if (!sizes.is_dynamic(node_.type.shape) && std::ranges::none_of(node_.args, is_dynamic))
    return std::to_string(pick(planned_));
  return block_.number([pick, &node = node_](const Sizes& actual) { return pick(layout_at(node, actual)); });
}

std::string StridedCode::stride(int axis) const {
  return planned_.strides[axis] == 0 ? "0"
                                     : field([axis](const Layout& layout) { return layout.strides[axis]; });
}

std::string StridedCode::offset() const {
  // Only an op that does arithmetic on sizes can have an offset at some of them and not at others.
  return planned_.offset == 0 && !node_.op.derives_sizes() ? "0" : field(&Layout::offset);
}

std::string StridedCode::index_stride() const { return field(&Layout::index_stride); }

std::string StridedCode::index_limit() const { return block_.size({planned_.index_limit}); }

std::string StridedCode::partner() const {
  const Shape visited = visited_shape(node_);
  AxisList axes;
  for (int axis = 0; axis < visited.rank(); ++axis) {
    if (visited[axis] != 1) axes.push_back({{visited[axis]}, stride(axis)});
  }
  return plus(offset(), block_.position("i", axes));
}

std::string StridedCode::check_index(ValueId id, const std::string& index, const std::string& name) const {
  return fmt::format(
      "const Index {0} = wrapped({1}, {2});\nif ({0} == {2}) note_fault(fault, {3}, i, {1});\n", name, index,
      index_limit(), block_.table.fault_site(id));
}

}  // namespace variate::cuda
