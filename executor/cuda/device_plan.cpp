#include "variate/executor/cuda/accumulation_method.h"
#include "variate/executor/cuda/device_code.h"
#include "variate/executor/cuda/products.h"

namespace variate::cuda {
namespace {

/// The compiler's time grows faster than a kernel's length.
constexpr std::size_t max_members = 1024;

/// Cuts a step into steps over the same rows. What passes from one to another is stored.
void cut(const Plan& plan, const Step& step, std::vector<Step>& pieces) {
  struct Position {
    std::size_t piece, member;
  };
  std::vector<Position> positions;
  bool is_open = false;
  for (Member member : step.members) {
    const Value& value = plan.values[member.value];
    const bool is_product = goes_to_cublas(value, plan.sizes);
    if (!is_open || is_product) pieces.push_back({step.rows, {}});
    const std::size_t piece = pieces.size() - 1;
    for (std::size_t i = 0; i < value.operands.size(); ++i) {
      if (!member.is_local(i)) continue;
      const Position from = positions[member.sources[i]];
      member.sources[i] = from.piece == piece ? static_cast<int>(from.member) : Member::in_memory;
      pieces[from.piece].members[from.member].stored |= from.piece != piece;
    }
    const bool starts_crossing =
        !member.crosses_rows && !step.rows.empty() && is_wide_scatter(value, plan.sizes);
    member.crosses_rows |= starts_crossing;
    positions.push_back({piece, pieces[piece].members.size()});
    pieces[piece].members.push_back(std::move(member));
    is_open = !is_product && !starts_crossing && pieces[piece].members.size() < max_members;
  }
}

}  // namespace

Plan make_device_plan(const Subgraph& graph, std::span<const Shape> input_shapes) {
  Plan plan = make_plan(graph, input_shapes);
  std::vector<Step> pieces;
  for (const Step& step : plan.steps) {
    if (plan.values[step.members[0].value].kind() == Kind::loop) {
      pieces.push_back(step);
    } else {
      cut(plan, step, pieces);
    }
  }
  plan.steps = std::move(pieces);
  return plan;
}

}  // namespace variate::cuda
