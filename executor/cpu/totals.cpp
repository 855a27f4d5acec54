#include "variate/executor/cpu/totals.h"

#include "variate/core/storage.h"
#include "variate/executor/cpu/members.h"
#include "variate/executor/cpu/walk.h"
#include "variate/executor/cpu/work_split.h"

namespace variate::cpu {
namespace {

/// The most terms that are summed in the precision of the elements, as in the kernels' own runs.
constexpr std::int64_t max_narrow_terms = 64;

bool reduces_runs(const Walk& walk, std::int64_t results) {
  const Shape& strides = walk.layout.strides;
  return strides.rank() == 2 && strides[1] == 0 && walk.dims[0] == results &&
         (walk.dims[0] == 1 || strides[0] == 1);
}

/// Whether the axes from `first` on give each element a partner of its own.
bool is_one_to_one(const Walk& walk, int first) {
  std::int64_t reach = 0;
  for (int axis = walk.dims.rank() - 1; axis >= first; --axis) {
    const std::int64_t stride = std::abs(walk.layout.strides[axis]);
    if (walk.dims[axis] > 1 && stride <= reach) return false;
    reach += stride * (walk.dims[axis] - 1);
  }
  return true;
}

/// The most elements of one row that can meet in a total.
std::int64_t terms_in_row(const Node& node, const Walk& walk, int row_rank) {
  if (node.op.operand_count(node) > 1) return node.args[0].shape().squeezed().from(row_rank).size();
  std::int64_t terms = 1;
  for (int axis = 0; axis < walk.dims.rank(); ++axis)
    terms *= walk.layout.strides[axis] == 0 ? walk.dims[axis] : 1;
  return terms;
}

}  // namespace

Totals totals_of(const Node& node, const Member& member, int row_rank) {
  if (node.op.kind != Kind::accumulate) return member.crosses_rows ? Totals::wide : Totals::none;
  if (node.args[0].shape().size() == 0) return Totals::wide;
  const Walk walk(node, {});
  const bool is_indexed = node.op.operand_count(node) > 1;
  if (!member.crosses_rows && !is_indexed && reduces_runs(walk, node.type.shape.size())) return Totals::none;

  const Combine how = static_cast<const StridedOp&>(node.op).combine;
  const bool is_precise = node.type.dtype != DType::float32 || how == Combine::max || how == Combine::min ||
                          (how == Combine::sum && terms_in_row(node, walk, row_rank) <= max_narrow_terms);
  if (!member.crosses_rows) return is_precise ? Totals::in_place : Totals::wide;
  if (is_indexed || !is_precise) return Totals::wide;
  if (is_one_to_one(walk, 0)) return Totals::in_place;
  const bool reduces_first = row_rank > 1 && walk.layout.strides[0] == 0 &&
                             walk.dims[0] == node.args[0].shape().squeezed()[0] && is_one_to_one(walk, 1);
  return reduces_first && node.type.shape.size() > max_row_elements ? Totals::in_place_by_columns
                                                                    : Totals::wide;
}

Accumulators::Accumulators(const std::vector<TotalsSlot>& slots, const Step& step, const Context& context) {
  for (const auto& [slot, member] : slots) {
    const Node& node = node_of(*member, context.plan);
    const Totals totals = totals_of(node, *member, step.rows.rank());
    const bool is_wide = totals == Totals::wide;
    const Combine how =
        node.op.kind == Kind::rows ? Combine::sum : static_cast<const StridedOp&>(node.op).combine;
    (is_wide ? wide_ : in_place_)
        .push_back({slot, &node.type, &context.buffers[member->value],
                    context.target.kernels->reduction(how, node.type.dtype, is_wide), chunk_bytes_,
                    node.type.shape.size()});
    is_dynamic_ |= context.plan.sizes.is_dynamic(node.type.shape);
    if (is_wide) chunk_bytes_ += context.plan.sizes.bound(node.type.shape) * total_bytes;
    needs_column_chunks_ |= totals == Totals::in_place_by_columns;
  }
  chunk_bytes_ = divide_up(chunk_bytes_, cache_line) * cache_line;
}

void Accumulators::resize(const Sizes& sizes) {
  if (!is_dynamic_) return;
  for (auto* accumulators : {&wide_, &in_place_}) {
    for (Accumulator& total : *accumulators) total.count = element_count(total.type->shape, sizes);
  }
}

void Accumulators::start_in_place(std::int64_t part, std::int64_t parts) const {
  for (const Accumulator& total : in_place_) {
    const std::int64_t first = total.count * part / parts, end = total.count * (part + 1) / parts;
    total.kernels.start(total.result->data + first * size_of(total.type->dtype), end - first);
  }
}

void Accumulators::start_chunk(std::int64_t chunk, std::byte** slots) const {
  for (const Accumulator& total : in_place_) slots[total.slot] = total.result->data;
  for (const Accumulator& total : wide_) {
    slots[total.slot] = scratch_ + chunk * chunk_bytes_ + total.offset;
    total.kernels.start(slots[total.slot], total.count);
  }
}

void Accumulators::finish(std::int64_t chunks) const {
  for (const Accumulator& total : wide_) {
    std::byte* first = scratch_ + total.offset;
    for (std::int64_t chunk = 1; chunk < chunks; ++chunk)
      total.kernels.merge(first, first + chunk * chunk_bytes_, total.count);
    total.kernels.finish(total.result->data, first, total.count);
  }
}

}  // namespace variate::cpu
