#include "variate/executor/fault.h"

#include "variate/core/fail.h"
#include "variate/ops/checks.h"
#include "variate/ops/kinds.h"

namespace variate {

std::string Fault::describe(const Plan& plan, const Sizes& sizes) const {
  const Node& node = *plan.values[value].node.node();
  const Shape visited = sizes(visited_shape(node));
  const std::vector<Type> args = sizes(node.args);
  const auto coordinates_in = [&](const Shape& shape) {
    Shape coordinates = unravel(position, shape);
    if (const std::optional<Piece> piece = Piece::of(node.attrs)) coordinates[piece->axis] += piece->first;
    return coordinates;
  };
  std::string cause;
  if (node.op.kind == Kind::check) {
    cause = describe_failed_check(node, coordinates_in(visited), number);
  } else if (node.op.kind == Kind::rows) {
    const auto& op = static_cast<const RowsOp&>(node.op);
    cause = op.describe_fault(coordinates_in(visited.head(op.row_rank(args, visited, node.attrs))));
  } else {
    const Layout layout =
        static_cast<const StridedOp&>(node.op).layout(args, sizes(node.type.shape), node.attrs);
    cause = fmt::format(
        "index {:.0f} is out of range for an axis of size {}, at element {} of the gathered values", number,
        layout.index_limit, coordinates_in(visited));
  }
  return node.origin ? *node.origin + ": " + cause : cause;
}

}  // namespace variate
